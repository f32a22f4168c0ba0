// A second shop with the same contents, so that two states of it can be timed in turns.

import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

export interface Copy {
  settings: Record<string, string>;
  remove(): Promise<void>;
}

/** Of the folder, or else of DATABASE_URL's database. Nothing may have the shop open. */
export async function copyShop(folder?: string): Promise<Copy> {
  if (folder) {
    const copy = await mkdtemp(join(tmpdir(), "espalier-copy-"));
    await cp(folder, copy, { recursive: true });
    return { settings: { ESPALIER_DATA: copy }, remove: () => rm(copy, { recursive: true }) };
  }
  const url = new URL(process.env.DATABASE_URL as string);
  const original = pg.escapeIdentifier(decodeURIComponent(url.pathname.slice(1)));
  const copy = `copy_${process.pid}`;
  await runOnOriginal(`CREATE DATABASE ${copy} TEMPLATE ${original}`);
  url.pathname = copy;
  return {
    settings: { DATABASE_URL: url.href },
    remove: () => runOnOriginal(`DROP DATABASE ${copy}`),
  };
}

async function runOnOriginal(statement: string): Promise<void> {
  const client = new pg.Client(process.env.DATABASE_URL);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}
