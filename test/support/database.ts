// Real databases in temporary folders.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../../src/store/database/database.js";
import { atEnd } from "./cleanups.js";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "espalier-test-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function temporaryDatabase() {
  const db = await openDatabase({ folder: temporaryFolder() });
  atEnd(() => db.close());
  return db;
}
