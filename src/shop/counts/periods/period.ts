// A plain count of the people who wanted each item in the shop's last days.

import type { Deed, EventTypes } from "../../../store/events/types.js";
import type { Leaderboard } from "../leaderboard.js";

/** What a person must have done to be counted. */
export type Counted = "bought" | "viewed" | "liked";

export interface Period {
  counted: Counted;
  /** Whole days on the shop's clock. The last of them is its today. */
  days: number;
  /** As `marketKeyOf` gives it. */
  market?: string;
}

/** Scores are numbers of people. The market's come first if it is known, and then the whole shop's. */
export type PeriodCounts = Leaderboard[];

/** `liking` is known to be one. */
export function isCounted(counted: Counted, liking: Deed, types: EventTypes): boolean {
  if (counted === "bought") return types.isPurchaseType(liking.type);
  return counted === "liked" || types.nameOf(liking.type) === "view";
}
