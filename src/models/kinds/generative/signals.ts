// What the second stage knows of an item beside the network's score: counts and exact words.

import { RowSums } from "../../../engine/row-sums.js";
import { fullWeight, type WordRows } from "../../content/word-rows.js";
import { clamp } from "../../settings.js";
import { addTransitions, ageing, longestHistory, type Transitions } from "../../transitions.js";
import type { ItemTable } from "./item-table.js";
import type { FirstStage } from "./model.js";

/** Each is scaled to be about 1 at most. */
export const signalNames = [
  "transitions from the last item",
  "transitions from the history",
  "words shared with the last item",
  "words shared with the history",
  "attributes shared with the last item",
  "attributes shared with the history",
  "popularity",
  "the history's length",
];

const [followingCount, alikeCount, termsFollowed] = [36, 28, 16];
/** The most candidates that a request gets beside those of its search. */
export const suggestedCount = followingCount + alikeCount;

export type SignalSources = Pick<FirstStage, "contentSpace" | "eventCounts"> & {
  transitions: Transitions;
};

/** Answers for one history at a time. */
export class Signals {
  private readonly fromLast: RowSums;
  private readonly fromAll: RowSums;
  /** [term, last item or history] */
  private readonly profile: RowSums;
  /** [term]: 1 if it stands for an attribute's whole value. */
  private readonly isAttribute: Uint8Array;
  private readonly alike = new RowSums(0); // [item]
  private historyLength = 0;

  constructor(
    private readonly sources: SignalSources,
    private readonly table: ItemTable,
  ) {
    const { terms } = sources.contentSpace.vocabulary;
    this.fromLast = new RowSums(sources.eventCounts.length);
    this.fromAll = new RowSums(sources.eventCounts.length);
    this.profile = new RowSums(2 * terms.length);
    this.isAttribute = Uint8Array.from(terms, (term) => Number(term.includes("=")));
  }

  turnTo(history: ArrayLike<number>): void {
    const { table, profile, fromLast, fromAll } = this;
    for (const sums of [profile, fromLast, fromAll]) sums.clear();
    const recent = Array.prototype.slice.call(history, -longestHistory) as number[];
    const rows = recent.map((item) => table.trainedRow(item));
    addTransitions(fromLast, this.sources.transitions, rows, 1);
    addTransitions(fromAll, this.sources.transitions, rows);
    recent.reverse().forEach((item, age) => {
      const [{ offsets, terms, weights }, row] = table.wordsOf(item);
      const share = ageing ** age / fullWeight ** 2;
      for (let at = offsets[row]; at < offsets[row + 1]; at++) {
        if (age === 0) profile.add(2 * terms[at], share * weights[at]);
        profile.add(2 * terms[at] + 1, share * weights[at]);
      }
    });
    this.historyLength = history.length;
  }

  /** Those that transitions favor most, then others that share the history's weightiest terms. */
  suggest(isAllowed: (item: number) => boolean): number[] {
    const { table, profile, alike } = this;
    const following = this.fromAll
      .best(followingCount, (row) => isAllowed(table.itemNumbers[row]))
      .map((row) => table.itemNumbers[row]);
    alike.clear();
    alike.makeRoom(table.codes.length / table.depth);
    for (const at of profile.best(termsFollowed, (place) => place % 2 === 1)) {
      table.holders.addHolders(alike, at >> 1, profile.values[at]);
    }
    const isOther = (item: number): boolean => isAllowed(item) && !following.includes(item);
    return [...following, ...alike.best(alikeCount, isOther)];
  }

  /** [item, signal]. With `areNew`, as if none of them had any events. */
  of(items: Int32Array, areNew = false): Float32Array {
    const { table, fromLast, fromAll } = this;
    const signals = new Float32Array(items.length * signalNames.length);
    const length = Math.log(clamp(this.historyLength, 1, 100)) / 4;
    for (let place = 0, at = 0; place < items.length; place++, at += signalNames.length) {
      const row = areNew ? -1 : table.trainedRow(items[place]);
      if (row >= 0 && fromAll.values[row] > 0) {
        signals[at] = Math.log1p(3 * fromLast.values[row]);
        signals[at + 1] = Math.log1p(3 * fromAll.values[row]);
      }
      this.writeLikeness(signals, at + 2, ...table.wordsOf(items[place]));
      if (row >= 0) signals[at + 6] = Math.log1p(this.sources.eventCounts[row]) / 4;
      signals[at + 7] = length;
    }
    return signals;
  }

  private writeLikeness(signals: Float32Array, to: number, words: WordRows, row: number): void {
    const { offsets, terms, weights } = words;
    const profile = this.profile.values;
    for (let at = offsets[row], end = offsets[row + 1]; at < end; at++) {
      const term = terms[at];
      if (profile[2 * term + 1] === 0) continue;
      const isAttribute = this.isAttribute[term];
      // An attribute is a few of an item's many terms.
      const weight = weights[at] * (1 + 3 * isAttribute);
      signals[to + 2 * isAttribute] += weight * profile[2 * term];
      signals[to + 2 * isAttribute + 1] += weight * profile[2 * term + 1];
    }
  }
}
