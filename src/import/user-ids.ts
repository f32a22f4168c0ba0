// Reads the IDs from a file of users, in any form that an import takes.

import { InputError } from "../errors.js";
import { checkId } from "../store/validation.js";
import { readId } from "./cells.js";
import { describeBadRows } from "./import-file.js";
import { openSource } from "./source.js";
import { attempt, BadRows, refuse } from "./steps.js";
import type { Row } from "./table.js";

/** Each once, in the file's order. */
export async function readUserIds(path: string): Promise<string[]> {
  const { table, mapping, limits, close } = await openSource("users", path);
  const [ids, badRows] = [new Set<string>(), new BadRows({ table })];
  const take = ({ cells }: Row): void => {
    const id = readId(cells[mapping.get("id") as number]);
    refuse(checkId([], id, limits), []);
    ids.add(id);
  };
  try {
    for await (const rows of table.rows()) for (const row of rows) attempt(row, take, badRows);
  } finally {
    await close();
  }
  if (badRows.count > 0) throw InputError.ofLines(describeBadRows(badRows));
  return [...ids];
}
