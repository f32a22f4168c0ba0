// What the ranker is asked while it is fitted, and afterwards for the report.

import { detailOf, type Histories } from "../../models/histories.js";
import type { Asking } from "../../models/serving.js";
import type { Random } from "../../tensor/random.js";
import { type Question, questionsAbout } from "../replay/tasks.js";
import type { Basket } from "../replay/timeline.js";
import type { Periods } from "./hold-out.js";

export interface TimedQuestion extends Question {
  /** It is asked when this many of the shop's baskets have been recorded. */
  moment: number;
  isReported: boolean;
}

/** Enough for the ranker's few weights. */
const [mostOrders, mostReportedOrders] = [3_000, 1_000];
/** Below this share of repeats, lists that hold seen items would teach nothing more. */
const leastRepeats = 0.01;
/** The share of made-up glances that lead to a purchase. With more, one stray view takes over a regular's list. */
const glancesBought = 0.03;
const mostDetails = 600;

export function questionsOf(
  { histories, baskets, fitted, reported, isByUser }: Periods,
  random: Random,
): TimedQuestion[] {
  const { items, orders } = histories;
  const isOrder = (place: number): boolean => !isByUser && orders[baskets[place].event] > 0;
  const isRepeat = ({ start, event }: Basket): boolean =>
    items.subarray(start, event).includes(items[event]);
  const looks = fitted.filter((place) => !isOrder(place));
  const hasRepeats =
    looks.filter((place) => isRepeat(baskets[place])).length > leastRepeats * looks.length;
  const placeOfEnd = new Map(isByUser ? baskets.map(({ end }, place) => [end, place]) : []);
  const questions: TimedQuestion[] = [];
  const ask = (question: Question, moment: number, isReported = false): void =>
    void questions.push({ ...question, moment, isReported });

  for (const place of looks) {
    const basket = baskets[place];
    const [next, discovery] = questionsAbout(histories, basket).filter(
      ({ isPersonal, cart }) => isPersonal && cart.length === 0,
    );
    // A list is shown both just after a user's event, and when they come back.
    const moment =
      isByUser && random.chance(0.5) ? (placeOfEnd.get(basket.event) ?? place - 1) + 1 : place;
    if (next) ask(discovery && !(hasRepeats && random.chance(0.8)) ? discovery : next, moment);
  }
  for (const place of fitted.filter(isOrder).slice(0, mostOrders)) {
    for (const question of aboutOrder(histories, baskets[place], random)) ask(question, place);
  }
  const shown = [
    ...reported.filter(isOrder).slice(0, mostReportedOrders),
    ...reported.filter((place) => !isOrder(place)),
  ];
  for (const place of shown) {
    for (const question of questionsAbout(histories, baskets[place]))
      if (question.task !== "trending") ask(question, place, true);
  }
  return questions;
}

/** The five tasks with carts of any size, and what a glance at an item says. */
function aboutOrder(histories: Histories, basket: Basket, random: Random): Question[] {
  const lines = [...new Set(histories.items.subarray(basket.event, basket.end))];
  const usual = questionsAbout(histories, basket).filter(({ task }) => task !== "trending");
  const given = (
    isPersonal: boolean,
    cart: number[],
    recent: number[],
    seen: Iterable<number> = [],
  ): Question => {
    const masked = new Set([...cart, ...recent, ...seen]);
    return {
      task: "cart",
      basket,
      isPersonal,
      cart,
      recent,
      masked,
      wanted: new Set(lines.filter((row) => !masked.has(row))),
    };
  };
  const anyLine = (): number => lines[random.below(lines.length)];
  const more = [
    given(random.chance(0.5), lines.slice(0, 1 + random.below(Math.min(lines.length, 20))), []),
    given(false, [anyLine()], []),
  ];
  if (random.chance(0.3)) more.push(given(false, [], [anyLine()]));
  if (basket.event > basket.start) {
    // Most glances lead to no purchase. Anything that someone has bought stands in for those.
    const glance = random.chance(glancesBought)
      ? anyLine()
      : histories.items[random.below(histories.items.length)];
    more.push(
      given(
        true,
        [],
        [glance],
        random.chance(0.5) ? histories.items.subarray(basket.start, basket.event) : [],
      ),
    );
  }
  return [...usual, ...more].filter(({ wanted }) => wanted.size > 0);
}

export function askingOf(
  histories: Histories,
  { basket, isPersonal, cart, recent }: Question,
): Asking {
  const { event } = basket;
  const start = isPersonal ? basket.start : event;
  const first = Math.max(start, event - mostDetails);
  const details = Array.from({ length: event - first }, (_, at) => detailOf(histories, first + at));
  return {
    history: [...histories.items.subarray(start, event), ...recent],
    details: [...details, ...recent.map(() => undefined)],
    cart,
  };
}
