// What the latest items of a history point to: the items that follow them, and their words.

import { RowSums } from "../../engine/row-sums.js";
import { fullWeight } from "../content/word-rows.js";
import { addTransitionsFrom, ageing, longestHistory } from "../transitions.js";
import type { ItemFacts } from "./item-facts.js";

type Weighted = [item: number, weight: number][];

const termsFollowed = 16;

/** The items that a profile is made from. */
export interface Subject {
  /** What matters most right now, such as the last item. */
  last: Weighted;
  /** What stands for the history as a whole. */
  all: Weighted;
  /** How many events the history has. */
  length: number;
}

/** For events that come one after another, of which the older count less. */
export function subjectOf(history: ArrayLike<number>): Subject {
  const latest = Array.prototype.slice.call(history, -longestHistory).reverse() as number[];
  const all: Weighted = latest.map((item, age) => [item, ageing ** age]);
  return { last: all.slice(0, 1), all, length: history.length };
}

/** Its sums are as long as the catalog, so all requests share one. Use it up before any await. */
export class HistoryProfile {
  /** How strongly each row follows the history's last item. */
  readonly afterLast: RowSums; // [row]
  /** The same for all the latest items, of which the older count less. */
  readonly afterAll: RowSums; // [row]
  /** Each term's weight: at 2 * term in the last item, and at 2 * term + 1 in all the latest. */
  readonly terms: RowSums;
  subject = subjectOf([]);
  private alike?: RowSums;

  constructor(readonly facts: ItemFacts) {
    const { eventCounts, isAttribute } = facts.tables;
    this.afterLast = new RowSums(eventCounts.length);
    this.afterAll = new RowSums(eventCounts.length);
    this.terms = new RowSums(2 * isAttribute.length);
  }

  /** Costs nothing if it was last turned to this same object. */
  turnTo(subject: Subject): this {
    if (subject === this.subject) return this;
    for (const one of [this.terms, this.afterLast, this.afterAll]) one.clear();
    this.add(subject.last, this.afterLast, 0);
    this.add(subject.all, this.afterAll, 1);
    this.subject = subject;
    this.alike = undefined;
    return this;
  }

  /** By item, how strongly it holds the history's weightiest terms. */
  get likeness(): RowSums {
    const { terms, facts } = this;
    const isOfHistory = (place: number): boolean => place % 2 === 1;
    this.alike ??= facts.holdersOf(
      terms.best(termsFollowed, isOfHistory).map((at) => [at >> 1, terms.values[at]]),
    );
    return this.alike;
  }

  /** For when an item's words have changed. */
  forget(): void {
    this.turnTo(subjectOf([]));
  }

  private add(items: Weighted, following: RowSums, side: number): void {
    const { facts } = this;
    for (const [item, weight] of items) {
      addTransitionsFrom(following, facts.tables.transitions, facts.rowOf(item), weight);
      const [{ offsets, terms, weights }, row] = facts.wordsOf(item);
      const share = weight / fullWeight ** 2;
      for (let at = offsets[row]; at < offsets[row + 1]; at++)
        this.terms.add(2 * terms[at] + side, share * weights[at]);
    }
  }
}
