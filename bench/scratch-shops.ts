// Empty shops for a benchmark: data folders, or with DATABASE_URL new databases on that server.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import type { DatabaseLocation } from "../src/store/database/database.js";

export class ScratchShops {
  private readonly folder = mkdtempSync(join(tmpdir(), "espalier-bench-"));
  private readonly databases: string[] = [];

  private constructor(private readonly postgres?: pg.Client) {}

  static async open(): Promise<ScratchShops> {
    const postgres = process.env.DATABASE_URL ? new pg.Client(process.env.DATABASE_URL) : undefined;
    await postgres?.connect();
    return new ScratchShops(postgres);
  }

  /** `settings` name it to a command. */
  async add(): Promise<{ settings: object; location: DatabaseLocation }> {
    const name = `bench_${randomUUID().replaceAll("-", "")}`;
    const folder = join(this.folder, name);
    if (!this.postgres) return { settings: { ESPALIER_DATA: folder }, location: { folder } };
    await this.postgres.query(`CREATE DATABASE ${name}`);
    this.databases.push(name);
    const url = new URL(process.env.DATABASE_URL as string);
    url.pathname = name;
    return { settings: { DATABASE_URL: url.href }, location: { url: url.href } };
  }

  async close(): Promise<void> {
    for (const name of this.databases)
      await this.postgres?.query(`DROP DATABASE ${name} WITH (FORCE)`);
    await this.postgres?.end();
    rmSync(this.folder, { recursive: true });
  }
}
