// Whether a candidate came straight after the last item in the training's events, and how soon this
// shopper's last two events came after each other. Those who go on quickly tend to follow the others' path.

import { type Signal, signalOf } from "../signal.js";

/** So that one event after an item's only event is not taken for a certainty. */
const priorEvents = 3;

export const succession: Signal = signalOf(
  [
    "times straight after the last item",
    "share straight after the last item",
    "times soon after the last item",
    "the last two events within half a day",
    "days between the last two events",
  ],
  ({ profile, shopper: { deeds, cart } }) => {
    const [before, last] = [deeds.at(-2), deeds.at(-1)];
    // An order's lines come in no meaningful order.
    if (!profile || !last || last.isInOrder || cart.length > 0) return undefined;
    const { transitions, eventCounts } = profile.facts.tables;
    const { offsets, rows, nextCounts, soonCounts } = transitions;
    const from = profile.facts.rowOf(last.item);
    const entryOf = new Map<number, number>();
    for (let at = offsets[from] ?? 0; from >= 0 && at < offsets[from + 1]; at++)
      entryOf.set(rows[at], at);
    // A recent item has no time, and counts as coming at once.
    const gapDays =
      before && last.seconds < Infinity ? (last.seconds - before.seconds) / 86_400 : 0;
    const gap = Math.log1p(Math.max(0, gapDays)) / 5;
    return ({ row }, values) => {
      values[3] = Number(gapDays < 0.5);
      values[4] = gap;
      const at = entryOf.get(row);
      if (at === undefined || !nextCounts || !soonCounts) return;
      values[0] = Math.log1p(nextCounts[at]);
      values[1] = Math.log1p((20 * nextCounts[at]) / (eventCounts[from] + priorEvents));
      values[2] = Math.log1p(soonCounts[at]);
    };
  },
);
