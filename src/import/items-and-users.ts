// Imports a file of items or of users.

import type { Database } from "../catalog/database.js";
import type { ItemInput } from "../catalog/inputs.js";
import { upsertItems } from "../catalog/items.js";
import { upsertUsers } from "../catalog/users.js";
import { type PrepareWrite, writeInBatches } from "./batches.js";
import { surveyEntries } from "./entries.js";
import { BadRows, type Plan, type Source, type Summary } from "./plan.js";
import type { Entry } from "./same-id.js";

export async function planEntries(source: Source, kind: "items" | "users"): Promise<Plan> {
  const { options } = source;
  const badRows = new BadRows();
  const file = await surveyEntries(source, kind === "items");
  const upsert = kind === "items" ? upsertItems : upsertUsers;
  let disagreeingRows = 0;
  let hasVariants = false;
  for await (const joined of file.read("Checking", badRows)) {
    for (const one of joined) {
      disagreeingRows += one.disagreeingRows;
      hasVariants ||= one.entries.some(({ parentId }) => parentId);
    }
  }

  /** Variants come in a pass of their own, since a parent may stand anywhere in the file. */
  async function* entries(): AsyncGenerator<Entry[]> {
    for (const variants of hasVariants ? [false, true] : [false]) {
      for await (const joined of file.read("Importing")) {
        yield joined.flatMap((one) => one.entries.filter((e) => Boolean(e.parentId) === variants));
      }
    }
  }

  async function run(db: Database): Promise<Summary> {
    const summary = { count: 0, changed: 0, variants: 0, disagreeingRows };
    // What is stored can refuse a row (its parent is missing), so all or nothing is one write.
    await (options.strict ? writeAtOnce : writeInBatches)(entries(), (batch) => async () => {
      const result = await upsert(db, batch.map(inputOf), { atomic: options.strict });
      const refused = new Set(result.problems.map(({ path }) => path[0]));
      for (const { path, message } of result.problems) {
        badRows.add(batch[Number(path[0])].line, message);
      }
      summary.count += result.count;
      summary.changed += result.changed;
      summary.variants += batch.filter((e, index) => e.parentId && !refused.has(index)).length;
    });
    return summary;
  }
  return { columns: file.columns, badRows, run };
}

function inputOf({ id, title, description, parentId, vector, attributes }: Entry): ItemInput {
  return { id, title, description, parentId, vector, attributes };
}

async function writeAtOnce(
  source: AsyncIterable<Entry[]>,
  prepare: PrepareWrite<Entry>,
): Promise<void> {
  const parts: Entry[][] = [];
  for await (const part of source) parts.push(part);
  await prepare(parts.flat())();
}
