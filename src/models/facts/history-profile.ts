// What the latest items of a history point to: the items that follow them, and their words.

import { RowSums } from "../../engine/row-sums.js";
import { fullWeight } from "../content/word-rows.js";
import { addTransitions, ageing, longestHistory } from "../transitions.js";
import type { ItemFacts } from "./item-facts.js";

/** Its sums are as long as the catalog, so all requests share one. Use it up before any await. */
export class HistoryProfile {
  /** How strongly each row follows the history's last item. */
  readonly afterLast: RowSums; // [row]
  /** The same for all the latest items, of which the older count less. */
  readonly afterAll: RowSums; // [row]
  /** Each term's weight: at 2 * term in the last item, and at 2 * term + 1 in all the latest. */
  readonly terms: RowSums;
  history: ArrayLike<number> = [];

  constructor(readonly facts: ItemFacts) {
    const { eventCounts, isAttribute } = facts.tables;
    this.afterLast = new RowSums(eventCounts.length);
    this.afterAll = new RowSums(eventCounts.length);
    this.terms = new RowSums(2 * isAttribute.length);
  }

  /** Costs nothing if it was last turned to this same array. */
  turnTo(history: ArrayLike<number>): this {
    if (history === this.history) return this;
    const { facts, terms: sums, afterLast, afterAll } = this;
    for (const one of [sums, afterLast, afterAll]) one.clear();
    const recent = Array.prototype.slice.call(history, -longestHistory) as number[];
    const rows = recent.map((item) => facts.rowOf(item));
    addTransitions(afterLast, facts.tables.transitions, rows, 1);
    addTransitions(afterAll, facts.tables.transitions, rows);
    recent.reverse().forEach((item, age) => {
      const [{ offsets, terms, weights }, row] = facts.wordsOf(item);
      const share = ageing ** age / fullWeight ** 2;
      for (let at = offsets[row]; at < offsets[row + 1]; at++) {
        if (age === 0) sums.add(2 * terms[at], share * weights[at]);
        sums.add(2 * terms[at] + 1, share * weights[at]);
      }
    });
    this.history = history;
    return this;
  }

  /** For when an item's words have changed. */
  forget(): void {
    this.turnTo([]);
  }
}
