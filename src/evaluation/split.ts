// Leave-one-out: a user's last event is the test, the one before it the validation, the rest training.

import { InputError } from "../errors.js";
import type { Histories } from "../models/training.js";

export type SplitName = "test" | "validation";

export interface Case {
  /** Rows of the training data, oldest first: all of the user's events before the target. */
  history: Int32Array;
  target: number;
}

/** A user with fewer than three events is only learned from. */
export function leaveOneOut(
  { offsets, items }: Histories,
  split: SplitName,
): { training: Histories; cases: Case[] } {
  const training = { offsets: new Int32Array(offsets.length), items: new Int32Array(items.length) };
  const cases: Case[] = [];
  for (let user = 0; user + 1 < offsets.length; user++) {
    const events = items.subarray(offsets[user], offsets[user + 1]);
    const learned = events.length < 3 ? events : events.subarray(0, -2);
    training.items.set(learned, training.offsets[user]);
    training.offsets[user + 1] = training.offsets[user] + learned.length;
    if (events.length < 3) continue;
    const at = events.length - (split === "test" ? 1 : 2);
    cases.push({ history: events.subarray(0, at), target: events[at] });
  }
  if (cases.length === 0) {
    throw new InputError(
      "No user has the three events that an evaluation needs: one each to train, validate and test. Import more events.",
    );
  }
  return {
    training: { ...training, items: training.items.slice(0, training.offsets.at(-1)) },
    cases,
  };
}
