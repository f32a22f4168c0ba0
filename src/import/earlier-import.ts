// Finds out whether a file of events was imported before, and how its rows got their IDs then.

import type { Database } from "../store/database/database.js";
import { formatsOfEvents, lastTimeOfFormat1 } from "../store/events/listing.js";
import type { RowEvent } from "./event-rows.js";
import { laterColumns } from "./fields.js";
import { nameKey } from "./mapping.js";
import { firstRowId, type Keying } from "./row-ids.js";
import type { Source } from "./steps.js";

export interface EarlierImport {
  keying: Keying;
  /** True if release 0.1 stored the file's first rows and its last. */
  isOfFormat1: boolean;
  /** Set if 0.1 stored rows of the file without their type or time. No row after `untilMs` can be one. */
  misread?: { keying: Keying; untilMs: number };
}

/** `ends` are the file's first and last rows with a user. The first of `keyings` is that of the flags. */
export async function findEarlierImport(
  db: Database,
  source: Source,
  ends: RowEvent[],
  keyings: Keying[],
): Promise<EarlierImport> {
  const idsBy = (keying: Keying): string[] =>
    ends.flatMap(
      ({ id, key }) => (keying.misreading ? undefined : id) ?? (key ? firstRowId(key, keying) : []),
    );
  const misreading = misreadingOf(source);
  const misread = misreading ? keyings.map((keying) => ({ ...keying, misreading })) : [];
  const formats = await formatsOfEvents(db, [...keyings, ...misread].flatMap(idsBy));
  const keying = keyings.find((one) => idsBy(one).some((id) => formats.has(id))) ?? keyings[0];
  const isOfFormat1 = ends.length > 0 && idsBy(keying).every((id) => formats.get(id) === 1);
  const former = misread.find((one) => idsBy(one).some((id) => formats.get(id) === 1));
  if (!former) return { keying, isOfFormat1 };
  // An event with no time was stored with that of its import.
  const untilMs = misreading?.time === "none" ? await lastTimeOfFormat1(db) : Infinity;
  return { keying, isOfFormat1, misread: { keying: former, untilMs } };
}

function misreadingOf({ table, mapping, choices }: Source): Keying["misreading"] {
  const wasUnknown = (field: string): boolean =>
    !choices.has(field) &&
    laterColumns.includes(nameKey(table.columns[mapping.get(field) ?? -1] ?? ""));
  const type = table.formerType ?? (wasUnknown("type") ? "" : undefined);
  const time =
    table.dayColumn !== undefined ? "day" : wasUnknown("occurredAt") ? "none" : undefined;
  return type === undefined && time === undefined ? undefined : { type, time };
}
