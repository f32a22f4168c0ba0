// The items that share the history's weightiest words. The decoder leads to what has had events, so
// this is how an item with few or none becomes a candidate.

import type { HistoryProfile } from "../../models/facts/history-profile.js";
import type { Source } from "../search.js";

export const wordsCount = 28;
const termsFollowed = 16;

export function alikeItems(
  { terms, facts }: HistoryProfile,
  isOpen: (item: number) => boolean,
): number[] {
  const isOfHistory = (place: number): boolean => place % 2 === 1;
  const weightiest = terms.best(termsFollowed, isOfHistory);
  return facts
    .holdersOf(weightiest.map((at) => [at >> 1, terms.values[at]]))
    .best(wordsCount, isOpen);
}

export const words: Source = {
  name: "shared words",
  shownAs: "MODEL",
  find: ({ ranker, history }, { isOpen }) =>
    ranker && { items: alikeItems(ranker.profile.turnTo(history), isOpen) },
};
