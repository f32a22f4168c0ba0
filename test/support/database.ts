// Real databases in temporary folders.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { addShop, roles } from "../../bench/trials/company.js";
import { openDatabase } from "../../src/store/database/database.js";
import { atEnd } from "./cleanups.js";

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "espalier-test-"));
  atEnd(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `npm run bench:trials -- schemas` sets the variable. */
async function temporaryLocation() {
  const { TEST_COMPANY, VITEST_POOL_ID } = process.env;
  if (!TEST_COMPANY) return { folder: temporaryFolder() };
  const role = roles[VITEST_POOL_ID % roles.length];
  return { url: await addShop(...JSON.parse(TEST_COMPANY), role, `Shop ${randomUUID()}`) };
}

export async function temporaryDatabase() {
  const db = await openDatabase(await temporaryLocation());
  atEnd(() => db.close());
  return db;
}
