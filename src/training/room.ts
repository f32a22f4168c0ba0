// How many items a training learns from, and its refusal where the machine could not hold them.

import { limitVariable } from "../limits.js";
import { checkMemory } from "../models/memory.js";
import type { Database } from "../store/database/database.js";
import { countStoredEvents } from "../store/models/training-data.js";
import { countProducts } from "../store/models/training-items.js";

/** The default training's measured peaks, less its items' part, by the number of events. */
const peaks = [
  { events: 0, bytes: 0.5e9 },
  { events: 60_000, bytes: 1.4e9 },
  { events: 200_000, bytes: 1.6e9 },
  { events: 500_000, bytes: 2.7e9 },
  { events: 5_000_000, bytes: 4.4e9 },
];
const learnedItemBytes = 3_400;
/** The other items get their rows after the learning has let go of most of its memory. */
const placingBytes = { mostKept: 1.5e9, otherItem: 600 };

export function bytesToTrain(items: number, learned: number, events: number): number {
  const below = peaks.findLastIndex((peak) => peak.events <= events);
  const [low, high] = peaks.slice(Math.min(below, peaks.length - 2));
  const perEvent = (high.bytes - low.bytes) / (high.events - low.events);
  const learning = low.bytes + (events - low.events) * perEvent + learned * learnedItemBytes;
  const kept = Math.min(learning, placingBytes.mostKept);
  return Math.max(learning, kept + (items - learned) * placingBytes.otherItem);
}

/** Only the generative model, alone and with IDs of its own, can give rows to items afterwards. */
export function mostLearned(db: Database, kind: string, settings: Record<string, unknown>): number {
  const isAlone = (settings.adviser ?? "none") === "none";
  return kind === "generative" && isAlone && !settings.ids ? db.limits.learnedItems : Infinity;
}

export async function checkRoomToTrain(db: Database, most = Infinity): Promise<void> {
  const [items, events] = [await countProducts(db), await countStoredEvents(db)];
  checkMemory(
    bytesToTrain(items, Math.min(items, most), events),
    `A training on ${items} items and ${events} events`,
    Number.isFinite(most)
      ? `Use a larger machine, or lower ${limitVariable("learnedItems")}.`
      : "Use a larger machine.",
  );
}
