// Real databases in temporary folders.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";

const cleanups = [];
afterAll(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** Runs when the test file ends, before whatever was registered earlier. */
export function atEnd(cleanup) {
  cleanups.push(cleanup);
}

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
