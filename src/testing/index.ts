// espalier/testing: a real Espalier that lives for one test.

import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { makeKey } from "../access/keys.js";
import { defaultLimits } from "../limits.js";
import { applyConfig } from "../lists/placements/config-apply.js";
import { parseConfig } from "../lists/placements/config-text.js";
import { listen } from "../server/http.js";
import { openService } from "../server/service.js";
import { readConstraints } from "../shop/live-catalog.js";
import { commandLine } from "../store/author.js";
import { upsertItems } from "../store/catalog/items.js";
import { type Database, openDatabase } from "../store/database/database.js";
import { recordEvents } from "../store/events/record.js";
import type { Problem } from "../store/inputs.js";
import { upsertUsers } from "../store/users/users.js";
import { trainModel } from "../training/train-model.js";
import type { TestServer, TestServerOptions } from "./types.js";

export type * from "./types.js";

export async function startTestServer(options: TestServerOptions = {}): Promise<TestServer> {
  const { clock = Date.now, corsOrigins = [] } = options;
  const undoings: (() => Promise<unknown>)[] = [];
  const stop = async (): Promise<void> => {
    for (const undo of undoings.splice(0).reverse()) await undo();
  };
  try {
    const folder = await mkdtemp(join(tmpdir(), "espalier-test-"));
    undoings.push(() => rm(folder, { recursive: true, force: true }));
    const db = await openDatabase({ folder }, defaultLimits, { clock: () => Number(clock()) });
    undoings.push(db.close);
    await load(db, options);
    const adminKey = makeKey();
    const service = await openService(db, { adminKey });
    undoings.push(service.close);
    const http = await listen({ host: "127.0.0.1", port: 0 }, db.limits, {
      ESPALIER_CORS_ORIGINS: corsOrigins.join(),
    });
    undoings.push(http.close);
    http.serve(service);

    const url = `${http.url}/graphql`;
    const headers = { "Content-Type": "application/json", Authorization: `Bearer ${adminKey}` };
    async function request<Data>(query: string, variables?: object): Promise<Data> {
      const response = await fetch(url, {
        method: "POST",
        headers,
        body: JSON.stringify({ query, variables }),
      });
      const { data, errors } = await response.json();
      if (errors) throw new Error(errors[0].message, { cause: errors });
      return data;
    }
    return { url, adminKey, request, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function load(
  db: Database,
  { items = [], users = [], events = [], config, train }: TestServerOptions,
): Promise<void> {
  const check = (name: string, { problems: [problem] }: { problems: Problem[] }): void => {
    if (problem) throw new Error(`${[name, ...problem.path].join(".")}: ${problem.message}`);
  };
  check("items", await upsertItems(db, items));
  check("users", await upsertUsers(db, users));
  const rows = events.map(({ type = "view", occurredAt, ...rest }) => ({
    ...rest,
    type,
    occurredAt: occurredAt === undefined ? undefined : new Date(occurredAt),
  }));
  check("events", await recordEvents(db, rows));
  if (config !== undefined) {
    const constraints = await readConstraints(db);
    // A few fixtures seldom have every attribute that the real shop's rules name.
    const options = { author: commandLine, allowUnknownAttributes: true };
    const parsed = typeof config === "string" ? parseConfig(config, "config") : config;
    check("config", await applyConfig(db, constraints, withoutModels(parsed), options));
  }
  if (train)
    await trainModel(db, {
      kind: "generative",
      settings: {},
      ...(train === true ? {} : train),
      activate: true,
    });
}

/** The models that a real shop's placements name are not in a test's. */
function withoutModels(config: unknown): unknown {
  return JSON.parse(JSON.stringify(config), (name, value) =>
    name === "options" && value?.model ? { ...value, model: undefined } : value,
  );
}
