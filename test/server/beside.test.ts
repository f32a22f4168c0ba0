import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { openDatabase } from "../../src/store/database/database.js";
import { atEnd } from "../support/cleanups.js";
import { espalier, startEspalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { adminKey, apiOf, clients } from "../support/server.js";

// Too long a path for a socket.
const [data, files] = [join(temporaryFolder(), "x".repeat(100)), temporaryFolder()];
const spans = [];
const collector = createServer(async (request, response) => {
  spans.push(
    ...JSON.parse(await text(request)).resourceSpans.flatMap(
      ({ scopeSpans }) => scopeSpans[0].spans,
    ),
  );
  response.end("{}");
}).listen(0, "127.0.0.1");
await once(collector, "listening");
atEnd(() => collector.close());

const env = { ESPALIER_ADMIN_KEY: adminKey };
const server = startEspalier(["serve", "--port", "0", "--data", data], {
  env: {
    ESPALIER_LOG_LEVEL: "info",
    ...env,
    ESPALIER_DRAIN_SECONDS: "2",
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${collector.address().port}`,
  },
});
atEnd(() => server.child.kill("SIGKILL"));
const [, url, origin] = await server.printed(/GraphQL at ((\S+)\/graphql)/);
const api = apiOf(clients["graphql-request"](url));
const authorization = `Bearer ${adminKey}`;

const shop = generateShop({ items: 200, users: 200 });
const [items, events] = [join(files, "items.json"), join(files, "events.jsonl.gz")];
writeFileSync(items, JSON.stringify(shop.items));
writeFileSync(events, gzipSync(shop.events.map((event) => JSON.stringify(event)).join("\n")));
const userId = shop.users[0].id;
const status = async (...args) =>
  JSON.parse((await espalier(["status", "--json", ...args], { env })).stdout);

test("import and train work on the folder that a server holds, and it serves their results", async () => {
  expect(await status("--data", data)).toMatchObject({
    items: 0,
    nextStep: "Add items: espalier import items FILE",
  });
  expect((await espalier(["import", "items", items, "--data", data])).stdout).toContain(
    "Imported 200 items: 200 new",
  );
  expect((await espalier(["import", "events", events, "--data", data])).status).toBe(0);
  const [, id] = /activated the model (\S+)\./.exec(
    (await espalier(["train", "--set", "epochs=1", "--data", data])).stdout,
  );
  expect((await api.recommend({ userId })).model).toEqual({ id });
  const here = await status("--data", data);
  expect(here).toMatchObject({
    items: 200,
    events: shop.events.length,
    activeModel: { id },
    nextStep: null,
  });
  expect(await status("--url", url)).toEqual(here);
});

test("with --url the same commands give the same results", async () => {
  const remotely = (...args) => espalier([...args, "--url", origin], { env });
  expect((await remotely("import", "events", events)).stdout).toContain(": 0 new,");
  const piped = startEspalier(
    ["import", "items", "-", "--url", url, "--list", "tags=,", "--skip", "price"],
    { env },
  );
  piped.child.stdin.end('id,tags,price\npiped,"a,b",3\n,c,4\n');
  expect(await piped.finished).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("standard input:3: id: The ID is empty."),
  });
  expect(await api.ask('{ item(id: "piped") { attributes } }')).toEqual({
    item: { attributes: { tags: ["a", "b"] } },
  });

  expect((await remotely("train", "--set", "epochs=1", "--no-activate")).stdout).toMatch(
    /^Trained the model .*\nOn \d+ held-out events/,
  );
  const args = [
    "evaluate",
    "--json",
    "--set",
    "epochs=1",
    "--split",
    "validation",
    "--decoding",
    "beamWidth=20",
    "--decoding",
    "unconstrained",
  ];
  const [there, here] = await Promise.all([remotely(...args), espalier([...args, "--data", data])]);
  const byName = ({ stdout }) =>
    JSON.parse(stdout).scopes[0].results.map(({ name, recall }) => [name, recall[10].mean]);
  expect(byName(there)).toEqual(byName(here));
}, 240_000);

test("a wrong key, a wrong option or a second server is refused with the cause", async () => {
  const wrong = await espalier(["import", "items", items, "--url", url], {
    env: { ESPALIER_ADMIN_KEY: "wrong" },
  });
  expect(wrong.stderr).toBe(`${origin} does not take the key in ESPALIER_ADMIN_KEY.\n`);
  const post = async (query, headers) =>
    (await fetch(`${origin}/import/items${query}`, { method: "POST", body: "id\nx", headers }))
      .status;
  expect([
    await post(""),
    await post("?path=other.csv", { authorization }),
    (await fetch(`${origin}/metrics`)).status,
  ]).toEqual([401, 400, 401]);
  expect((await espalier(["serve", "--port", "0", "--data", data])).stderr).toContain(
    "Another Espalier process is using the data folder",
  );
});

test("a command that goes away inside a transaction leaves nothing of it, and the server goes on", async () => {
  const guest = await openDatabase({ folder: data });
  const client = await guest.pool.connect();
  await client.query('BEGIN; DELETE FROM "Event"');
  client.release(true);
  await guest.close();
  expect((await api.ask("{ status { events } }")).status.events).toBe(shop.events.length);
});

test("an export beside the server is one moment, although writes go on", async () => {
  const [folder, restored] = [join(files, "export"), join(files, "restored")];
  let isOver = false;
  const exporting = espalier(["export", folder, "--data", data]).finally(() => (isOver = true));
  for (let turn = 0; !isOver; turn++) {
    await api.upsertItems([{ id: `pair-${turn}` }]);
    await api.recordEvents([{ userId: "pairs", itemId: `pair-${turn}` }]);
  }
  expect(await exporting).toMatchObject({ status: 0 });
  expect(readdirSync(data)).not.toContain("copy");
  await espalier(["restore", folder, "--data", restored]);
  const counts = await status("--data", restored);
  const [newItems, newEvents] = [counts.items - 201, counts.events - shop.events.length];
  expect(newEvents).toBeGreaterThan(0);
  expect([0, 1]).toContain(newItems - newEvents);
});

test("a request shows in the metrics, the log and the traces, and a shutdown drains first", async () => {
  const traceId = "0af7651916cd43dd8448eb211c80319c";
  const ask = () =>
    fetch(url, {
      method: "POST",
      headers: {
        authorization,
        "content-type": "application/json",
        "x-request-id": "shop-77",
        traceparent: `00-${traceId}-b7ad6b7169203331-01`,
      },
      body: JSON.stringify({
        query: `query Home { recommendations(userId: "${userId}", options: { strategy: BEAM }) { nodes { id } } }`,
      }),
    });
  const metrics = async () => {
    const lines = await (await fetch(`${origin}/metrics`, { headers: { authorization } })).text();
    return Object.fromEntries(
      Array.from(lines.matchAll(/^espalier_(\S+) (\S+)$/gm), ([, name, value]) => [
        name,
        Number(value),
      ]),
    );
  };
  await ask();
  const before = await metrics();
  expect((await ask()).headers.get("x-request-id")).toBe("shop-77");
  const after = await metrics();
  const names = [
    'items_total{source="MODEL"}',
    'stage_seconds_count{stage="rank"}',
    "list_fill_sum",
    "batch_size_sum",
    "trie_cache_hits_total",
  ];
  expect(names.map((name) => after[name] - before[name])).toEqual([10, 1, 1, 1, 1]);

  server.child.kill("SIGTERM");
  await expect.poll(async () => (await fetch(`${origin}/readyz`)).status).toBe(503);
  expect((await ask()).status).toBe(200);
  const { status: exitStatus, stderr } = await server.finished;
  expect(exitStatus).toBe(0);
  const logged = stderr
    .split("\n")
    .flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  expect(logged.at(-1)).toMatchObject({
    level: "info",
    requestId: "shop-77",
    traceId,
    operation: "Home",
    outcome: "OK",
  });
  expect(stderr).not.toMatch(new RegExp(`${adminKey}|${userId}`));
  const traced = new Set(spans.filter((span) => span.traceId === traceId).map(({ name }) => name));
  expect([...traced].sort()).toEqual(["filter", "graphql", "history", "load", "rank", "recommend"]);
});
