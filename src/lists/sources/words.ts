// The items that share the history's weightiest words. The decoder leads to what has had events, so
// this is how an item with few or none becomes a candidate.

import type { RowSums } from "../../engine/row-sums.js";
import type { Search, Source } from "../search.js";

const [count, newCount] = [28, 8];

export const words: Source = {
  name: "shared words",
  shownAs: "COUNTS",
  find: ({ trained }, { lacking, isOpen }) =>
    trained && { items: likenessOf(trained).best(Math.max(count, lacking), isOpen) },
};

/** So that items that came after the training need not outdo all the others to be ranked at all. */
export const newcomers: Source = {
  name: "the new items with shared words",
  shownAs: "COUNTS",
  find({ trained }, { isOpen }) {
    if (!trained?.profile.facts.hasChanges) return undefined;
    const isNew = (item: number): boolean => trained.profile.facts.rowOf(item) < 0 && isOpen(item);
    return { items: likenessOf(trained).best(newCount, isNew) };
  },
};

function likenessOf({ profile, subject }: NonNullable<Search["trained"]>): RowSums {
  return profile.turnTo(subject).likeness;
}
