// Leave-one-out: a user's last event is the test, the one before it the validation, the rest training.

import { InputError } from "../errors.js";
import { type Histories, keepEvents } from "../models/histories.js";

export type SplitName = "test" | "validation";

export interface Case {
  /** Rows of the training data, oldest first: all of the user's events before the target. */
  history: Int32Array;
  target: number;
}

/** A user with fewer than three events is only learned from. */
export function leaveOneOut(
  histories: Histories,
  split: SplitName,
): { training: Histories; cases: Case[] } {
  const { offsets, items } = histories;
  const ends = offsets.slice(1);
  const cases: Case[] = [];
  ends.forEach((end, user) => {
    if (end - offsets[user] < 3) return;
    ends[user] -= split === "test" ? 1 : 2;
    cases.push({ history: items.subarray(offsets[user], ends[user]), target: items[ends[user]] });
  });
  if (cases.length === 0) {
    throw new InputError(
      "No user has the three events that an evaluation needs: one each to train, validate and test. Import more events.",
    );
  }
  return { training: keepEvents(histories, (event, user) => event < ends[user]), cases };
}
