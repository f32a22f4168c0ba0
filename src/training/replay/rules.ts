// The plain rules that a shop would use instead. They count every earlier event, in no bounded memory.

import { BestItems } from "../../engine/best-items.js";
import type { Histories } from "../../models/histories.js";
import type { Question } from "./tasks.js";
import type { Basket } from "./timeline.js";

type Scores = Map<number, number>;

const [sellersDays, ownDays, pairsDays] = [7, 120, 90];
const favorites = 40;
/** An order's pairs grow with the square of its size. */
const mostLines = 1_000;
const leadersKept = 1_000;

/** A later event weighs more, which is the same as the earlier ones fading. */
class Growing {
  readonly sums: Scores = new Map();
  private since?: number;

  constructor(private readonly halfLifeDays: number) {}

  /** Also gives the factor by which older weights had to shrink, to stay within a number's range. */
  weightAt(seconds: number): [weight: number, shrink: number] {
    this.since ??= seconds;
    const weight = 2 ** ((seconds - this.since) / 86_400 / this.halfLifeDays);
    if (weight < 1e100) return [weight, 1];
    this.since = seconds;
    for (const [row, sum] of this.sums) this.sums.set(row, sum / weight);
    return [1, 1 / weight];
  }
}

function add(scores: Scores, row: number, value: number): void {
  scores.set(row, (scores.get(row) ?? 0) + value);
}

function bestOf(scores: Scores, count: number, masked?: Set<number>): number[] {
  const best = new BestItems(count);
  for (const [row, score] of scores)
    if (score >= best.floor && !masked?.has(row)) best.offer(row, score);
  return best.best().map(({ item }) => item);
}

export class PlainRules {
  private readonly sellers = new Growing(sellersDays);
  /** The best sellers of some moment, and all that have sold since. No other can have overtaken those. */
  private contenders = new Set<number>();
  private readonly weights = new Growing(pairsDays);
  private readonly pairs = new Map<number, Scores>();

  constructor(private readonly histories: Histories) {}

  record({ event, end }: Basket, withPairs = true): void {
    const { items, seconds } = this.histories;
    const lines = [...new Set(items.subarray(event, end))];
    const [sale] = this.sellers.weightAt(seconds[event]);
    for (const row of lines) {
      add(this.sellers.sums, row, sale);
      this.contenders.add(row);
    }
    if (this.contenders.size > 4 * leadersKept)
      this.contenders = new Set(this.bestSellers(leadersKept));
    if (!withPairs || lines.length > mostLines) return;
    const [weight, shrink] = this.weights.weightAt(seconds[event]);
    if (shrink < 1)
      for (const partners of this.pairs.values())
        for (const [row, sum] of partners) partners.set(row, sum * shrink);
    const share = weight / Math.sqrt(lines.length);
    for (const row of lines) {
      add(this.weights.sums, row, share);
      const partners = this.pairs.get(row) ?? new Map();
      for (const other of lines) if (other !== row) add(partners, other, share);
      if (partners.size > 0) this.pairs.set(row, partners);
    }
  }

  /** By the rule's name, for the rules that have anything to go by. Best sellers fill up each list. */
  listsFor(
    { basket, isPersonal, cart, masked, task }: Question,
    count: number,
  ): Map<string, number[]> {
    const sellers = this.bestSellers(count, masked);
    const filled = (scores: Scores): number[] =>
      [...new Set([...bestOf(scores, count, masked), ...sellers])].slice(0, count);
    const lists = new Map([["best sellers", sellers]]);
    const own = isPersonal ? this.ownScores(basket) : new Map();
    if (isPersonal && task !== "discovery") lists.set("own purchases", filled(own));
    if (task === "trending" || this.pairs.size === 0) return lists;
    const given = cart.length > 0 ? cart : bestOf(own, favorites);
    const [shares, cosines]: Scores[] = [new Map(), new Map()];
    const { sums } = this.weights;
    for (const row of given) {
      const weight = sums.get(row) as number;
      for (const [other, pair] of this.pairs.get(row) ?? []) {
        add(shares, other, pair / weight);
        add(cosines, other, pair / Math.sqrt(weight * (sums.get(other) as number)));
      }
    }
    return lists.set("pairs, by share", filled(shares)).set("pairs, by cosine", filled(cosines));
  }

  private bestSellers(count: number, masked = new Set<number>()): number[] {
    const { sums } = this.sellers;
    if (count + masked.size > leadersKept) return bestOf(sums, count, masked);
    const best = new BestItems(count);
    for (const row of this.contenders)
      if (!masked.has(row)) best.offer(row, sums.get(row) as number);
    return best.items();
  }

  /** The lines of one order all score the same, and then the better seller comes first. */
  private ownScores({ start, event }: Basket): Scores {
    const { items, seconds } = this.histories;
    const scores: Scores = new Map();
    for (let past = start; past < event; past++)
      add(scores, items[past], 0.5 ** ((seconds[event - 1] - seconds[past]) / 86_400 / ownDays));
    const sales = (row: number): number => this.sellers.sums.get(row) ?? 0;
    const most = [...scores.keys()].reduce((largest, row) => Math.max(largest, sales(row)), 1);
    for (const [row, score] of scores) scores.set(row, score * (1 + (1e-9 * sales(row)) / most));
    return scores;
  }
}
