// Keeps a file of customers from bringing back what was erased.

import { timeOf } from "../store/catalog/attributes.js";
import type { Database } from "../store/database/database.js";
import { mostAheadMs } from "../store/events/incoming.js";
import type { UserInput } from "../store/inputs.js";
import { erasureTimes } from "../store/users/erasures.js";

/** Such as created_at, last_modified or user_registered. */
const changeTime = /(^|_)(created|updated|modified|registered|signed_up)(_|$)/;

/** An erased user's row is kept only if one of its own times, in whatever zone, is after the erasure. */
export async function withoutErased<Row extends UserInput & { aliases?: string[] }>(
  db: Database,
  rows: Row[],
): Promise<Row[]> {
  const ids = rows.flatMap(({ id, aliases = [] }) => [id, ...aliases]);
  const erasedAt = await erasureTimes(db, ids);
  return rows.filter(({ id, aliases = [], attributes }) => {
    const erasure = [id, ...aliases].map((name) => erasedAt.get(name)).find(Boolean);
    if (!erasure) return true;
    return Object.entries(attributes ?? {}).some(
      ([name, value]) =>
        changeTime.test(name) &&
        typeof value === "string" &&
        timeOf(value) > erasure.getTime() + mostAheadMs,
    );
  });
}
