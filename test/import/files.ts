// Writes files for the importer, and has it check them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkImport } from "../../src/import/import-file.js";
import { openSource } from "../../src/import/source.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryFolder } from "../support/database.js";

const emptyDatabase = {
  prisma: { heldType: { findMany: async () => [] }, $queryRaw: async () => [] },
};

/** `as` is the file's name, which decides its format. */
export async function check(
  kind,
  content,
  { as = "shop.csv", db = emptyDatabase, ...options } = {},
) {
  const path = join(temporaryFolder(), as);
  writeFileSync(path, content);
  const source = await openSource(kind, path, { name: as, ...options });
  atEnd(source.close);
  return checkImport(kind, [source], db);
}

/** The message that checking fails with. */
export function refusal(kind, content, options) {
  return check(kind, content, options).then(
    () => "It was accepted.",
    (error) => `${error.name}: ${error.message}`.replace("InputError: ", ""),
  );
}
