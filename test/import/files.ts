// Writes files for the importer, and has it check them.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkImport } from "../../src/import/import-file.js";
import { openSource } from "../../src/import/source.js";
import { atEnd, temporaryFolder } from "../support/database.js";

const folder = temporaryFolder();
export const path = join(folder, "shop.csv");

const emptyDatabase = {
  prisma: { heldType: { findMany: async () => [] }, $queryRaw: async () => [] },
};

/** `as` is the file's name, which decides its format. */
export async function check(
  kind,
  content,
  { as = "shop.csv", db = emptyDatabase, ...options } = {},
) {
  writeFileSync(join(folder, as), content);
  const source = await openSource(kind, join(folder, as), options);
  atEnd(source.close);
  return checkImport(kind, [source], db);
}

/** The message that checking fails with, with the file's folder left out. */
export function refusal(kind, content, options) {
  return check(kind, content, options).then(
    () => "It was accepted.",
    (error) =>
      `${error.name}: ${error.message.replaceAll(`${folder}/`, "")}`.replace("InputError: ", ""),
  );
}
