// Finds out whether a file of events was imported before, and how its rows got their IDs then.

import type { Database } from "../store/database/database.js";
import { formatsOfEvents } from "../store/events/listing.js";
import type { RowEvent } from "./event-rows.js";
import { firstRowId, type Keying } from "./row-ids.js";

export interface EarlierImport {
  keying: Keying;
  /** True if release 0.1 stored the file's first row and its last. */
  isOfFormat1: boolean;
}

/** `ends` are the file's first and last rows with a user. The first of `keyings` is that of the flags. */
export async function findEarlierImport(
  db: Database,
  ends: RowEvent[],
  keyings: Keying[],
): Promise<EarlierImport> {
  const idsBy = (keying: Keying): string[] =>
    ends.flatMap(({ id, key }) => id ?? (key ? firstRowId(key, keying) : []));
  const formats = await formatsOfEvents(db, keyings.flatMap(idsBy));
  const keying = keyings.find((one) => idsBy(one).some((id) => formats.has(id))) ?? keyings[0];
  const isOfFormat1 = ends.length > 0 && idsBy(keying).every((id) => formats.get(id) === 1);
  return { keying, isOfFormat1 };
}
