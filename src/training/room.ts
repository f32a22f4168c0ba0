// How many items a training learns from, and its refusal where the machine could not hold them.

import { limitVariable } from "../limits.js";
import { checkMemory } from "../models/memory.js";
import type { Database } from "../store/database/database.js";
import { countStoredEvents } from "../store/models/training-data.js";
import { countProducts } from "../store/models/training-items.js";

/** Somewhat below what the default model takes, so that nothing is refused that would fit. */
const leastBytes = { always: 400e6, learnedItem: 2_500, otherItem: 300, event: 150 };

/** Only the generative model, alone and with IDs of its own, can give rows to items afterwards. */
export function mostLearned(db: Database, kind: string, settings: Record<string, unknown>): number {
  const isAlone = (settings.adviser ?? "none") === "none";
  return kind === "generative" && isAlone && !settings.ids ? db.limits.learnedItems : Infinity;
}

export async function checkRoomToTrain(db: Database, most = Infinity): Promise<void> {
  const [items, events] = [await countProducts(db), await countStoredEvents(db)];
  const learned = Math.min(items, most);
  const { always, learnedItem, otherItem, event } = leastBytes;
  checkMemory(
    always + learned * learnedItem + (items - learned) * otherItem + events * event,
    `A training on ${items} items and ${events} events`,
    Number.isFinite(most)
      ? `Use a larger machine, or lower ${limitVariable("learnedItems")}.`
      : "Use a larger machine.",
  );
}
