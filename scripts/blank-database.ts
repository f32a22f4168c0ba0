// Packs an empty embedded database into dist/. PostgreSQL's initdb takes seconds in WebAssembly,
// and unpacking this takes a fraction of one.

import { existsSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { create } from "tar";
import { blankDatabase } from "../src/store/database/blank.js";

const installedMs = statSync(new URL(import.meta.resolve("@electric-sql/pglite"))).ctimeMs;
if (!existsSync(blankDatabase) || statSync(blankDatabase).mtimeMs < installedMs) {
  const folder = mkdtempSync(join(tmpdir(), "espalier-blank-"));
  const pglite = await PGlite.create(folder);
  // The templates are most of its files, and a data folder never makes another database.
  for (const name of ["template0", "template1"]) {
    await pglite.exec(`ALTER DATABASE ${name} IS_TEMPLATE false`);
    await pglite.exec(`DROP DATABASE ${name}`);
  }
  await pglite.close();
  const file = `${blankDatabase}.new`;
  await create({ file, cwd: folder, gzip: true, portable: true }, ["."]);
  renameSync(file, blankDatabase);
  rmSync(folder, { recursive: true });
}
