// The items that have most often come after those of the history. A network generalizes and counts
// remember, so they miss different items.

import type { HistoryProfile } from "../../models/facts/history-profile.js";
import type { Source } from "../search.js";

export const pairsCount = 36;

export function followingItems(
  { afterAll, facts }: HistoryProfile,
  isOpen: (item: number) => boolean,
): number[] {
  const { itemNumbers } = facts.tables;
  return afterAll
    .best(pairsCount, (row) => isOpen(itemNumbers[row]))
    .map((row) => itemNumbers[row]);
}

export const pairs: Source = {
  name: "pairs",
  shownAs: "MODEL",
  find: ({ ranker, history }, { isOpen }) =>
    ranker && { items: followingItems(ranker.profile.turnTo(history), isOpen) },
};
