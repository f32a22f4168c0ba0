// What one item's latest events add up to. A person counts once for an item and a day.

import { type EventRows, Trait } from "./event-rows.js";
import { fading, type ShopClock } from "./shop-clock.js";

export const halfLivesDays = [1, 7, 28, 90] as const;
export const fadings = halfLivesDays.map(fading);

/** The orders in which a shop can list its items, and after how many days a person counts half in each. */
export const boardHalfLives = { liked: 14, bought: 7, viewed: 7, today: 1 };
export type Board = keyof typeof boardHalfLives;
const boardFadings = Object.values(boardHalfLives).map(fading);

export interface Tally {
  /** Both are places on the shop's clock. */
  firstDay: number;
  lastDay: number;
  /** People who wanted it, at each of `halfLivesDays`, as of `lastDay`. */
  people: number[];
  /** Its purchases by known users, and those of them that were not the user's first. */
  purchases: number;
  repeats: number;
  /** The days from the purchase before, summed over the repeats. */
  repeatDays: number;
  /** The logarithm of what a piece cost last. NaN if no purchase says. */
  logPrice: number;
}

/** What one person has done with the item so far. */
interface Person {
  /** The date of their latest event, and the weightiest thing that they did on it. */
  date: number;
  weight: number;
  viewDate: number;
  purchaseDay: number | undefined;
}

/** `likings` are rows, oldest first, so that every replica rounds alike. There is at least one. */
export function tallyOf(
  likings: number[],
  rows: EventRows,
  clock: ShopClock,
): [Tally, Record<Board, number>] {
  const [firstDay, lastDay] = [
    clock.placeOf(rows.dayOf(likings[0])),
    clock.placeOf(rows.dayOf(likings[likings.length - 1])),
  ];
  const tally = {
    firstDay,
    lastDay,
    people: halfLivesDays.map(() => 0),
    purchases: 0,
    repeats: 0,
    repeatDays: 0,
    logPrice: Number.NaN,
  };
  const boards = [0, 0, 0, 0];
  // Most items of a large catalog have one event, and a map takes longer to make than their tally.
  const people = likings.length > 1 ? new Map<number, Person>() : undefined;
  let price = 0;
  let today = { liked: 0, bought: 0, viewed: 0, all: 0 };
  for (let at = 0; at < likings.length; at++) {
    const row = likings[at];
    const date = rows.dayOf(row);
    const weight = rows.weights[row];
    const day = clock.placeOf(date);
    let person = people?.get(rows.people[row]);
    if (!person) {
      person = { date: Number.NaN, weight: 0, viewDate: Number.NaN, purchaseDay: undefined };
      people?.set(rows.people[row], person);
    }
    if (person.date !== date) {
      today.all++;
      person.date = date;
      person.weight = 0;
    }
    today.liked += Math.max(0, weight - person.weight);
    person.weight = Math.max(weight, person.weight);
    if (rows.has(row, Trait.hasPurchaseType)) {
      const before = person.purchaseDay;
      person.purchaseDay = day;
      const pieces = Number.isNaN(rows.quantities[row]) ? 1 : rows.quantities[row];
      if (rows.values[row]) price = rows.values[row] / pieces;
      if (before !== day) {
        today.bought++;
        if (rows.has(row, Trait.hasUser)) tally.purchases++;
        if (before !== undefined) tally.repeats++;
        tally.repeatDays += day - (before ?? day);
      }
    } else if (person.viewDate !== date && rows.has(row, Trait.isView)) {
      person.viewDate = date;
      today.viewed++;
    }
    if (at + 1 < likings.length && rows.dayOf(likings[at + 1]) === date) continue;

    const age = lastDay - day;
    boards[0] += today.liked * boardFadings[0](age);
    boards[1] += today.bought * boardFadings[1](age);
    boards[2] += today.viewed * boardFadings[2](age);
    boards[3] += today.all * boardFadings[3](age);
    for (let place = 0; place < fadings.length; place++)
      tally.people[place] += today.all * fadings[place](age);
    today = { liked: 0, bought: 0, viewed: 0, all: 0 };
  }
  if (price > 0) tally.logPrice = Math.log(price);
  // A score is a logarithm that grows with the clock. So no item's has to change as time passes, and
  // a shop whose events are years old still has an order.
  const scoreOn = (board: Board, at: number): number =>
    Math.log(boards[at]) + (lastDay * Math.LN2) / boardHalfLives[board];
  return [
    tally,
    {
      liked: scoreOn("liked", 0),
      bought: scoreOn("bought", 1),
      viewed: scoreOn("viewed", 2),
      today: scoreOn("today", 3),
    },
  ];
}
