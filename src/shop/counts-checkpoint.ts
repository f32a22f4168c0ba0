// Turns a process's live counts into a checkpoint, and a checkpoint into live counts.

import { freeze } from "../engine/freezer.js";
import { writeChunks } from "../store/database/chunks.js";
import type { Database } from "../store/database/database.js";
import { completeCountsCheckpoint, findCountsCheckpoint } from "../store/events/checkpoints.js";
import type { EventsHead, NumberRange } from "../store/events/log.js";
import type { EventTypes } from "../store/events/types.js";
import type { SavedCounts } from "./counts/counts.js";
import { countsLayout, countsRecipes } from "./counts/frozen.js";
import type { RecentEvents } from "./counts/recent-events.js";
import { thawStored } from "./thawing.js";

export interface CountsState {
  events: RecentEvents;
  saved: SavedCounts;
  /** Numbers up to the head's whose events may have been committed later. */
  gaps: NumberRange[];
  /** Earlier ones, which nobody waits for any more. */
  oldGaps: NumberRange[];
}

const table = "CountsCheckpointChunk";

export async function readCountsCheckpoint(
  db: Database,
  types: EventTypes,
): Promise<(CountsState & { head: EventsHead }) | undefined> {
  const found = await findCountsCheckpoint(db, countsLayout(types, db.limits.popularityEvents));
  if (!found) return undefined;
  const { id, outline, ...head } = found;
  const state = await thawStored<CountsState>(
    db,
    { table, owner: id },
    outline,
    countsRecipes(types),
  );
  return state && { ...state, head };
}

/** Fills the one that was claimed under this ID. The state is copied at once, and is free to change after the call. */
export async function writeCountsCheckpoint(
  db: Database,
  id: number,
  state: CountsState,
  head: EventsHead,
): Promise<void> {
  const { outline, arrays } = freeze(state, countsRecipes(state.events.types));
  try {
    await writeChunks(db, { table, owner: id }, [[Buffer.concat(arrays)]]);
    await completeCountsCheckpoint(db, { id, outline, ...head });
  } catch (error) {
    // It is no failure if an erasure has deleted it meanwhile.
    const { count } = await db.prisma.countsCheckpoint.deleteMany({ where: { id } });
    if (count > 0) throw error;
  }
}
