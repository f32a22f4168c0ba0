// Each test holds the database's one connection, so that requests pile up for as long as it likes.

import { expect, test, vi } from "vitest";
import { Shop } from "../../src/shop/shop.js";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds } = await stockAndTrain(db);
const api = await startServer({
  ...db,
  limits: { ...db.limits, requestsInFlight: 8, rankingThreads: 2 },
});
const reads = vi.spyOn(Shop.prototype, "read");

function request(userId, signal, options = "{ strategy: BEAM }") {
  const query = `{ page: recommendations(userId: "${userId}", options: ${options}) {
    nodes { id } decoding { strategy beamWidth exact batchSize } timing { historyMs filterMs rankMs loadMs }
  } }`;
  const headers = { "Content-Type": "application/json", Authorization: `Bearer ${adminKey}` };
  return fetch(api.url, { method: "POST", headers, body: JSON.stringify({ query }), signal });
}
const pageOf = async (response) => (await (await response).json()).data.page;

/** One reading waits for the connection, be it this one or the server's own, and the requests in the batch behind it. */
async function pileUp(signals) {
  await pageOf(request(userIds[0]));
  const connection = await db.pool.connect();
  void reads.mock.contexts.at(-1).read();
  reads.mockClear();
  const responses = [];
  for (const [at, signal] of signals.entries()) {
    responses.push(request(userIds[at], signal));
    await vi.waitFor(() => expect(reads).toHaveBeenCalledWith(userIds[at]), { timeout: 30_000 });
  }
  return { responses, release: () => connection.release() };
}

test("a page says how it was decoded", async () => {
  const decoding = async (options) =>
    (await pageOf(request(userIds[0], undefined, options))).decoding;
  expect(await decoding("{}")).toEqual({
    strategy: "EXHAUSTIVE",
    beamWidth: null,
    exact: true,
    batchSize: 1,
  });
  expect(await decoding("{ strategy: BEAM, beamWidth: 1 }")).toMatchObject({
    strategy: "BEAM",
    beamWidth: 10,
    exact: false,
  });
  expect(await decoding("{ strategy: BEAM, beamWidth: 500 }")).toMatchObject({ exact: true });
  expect(Math.min(...Object.values((await pageOf(request(userIds[0]))).timing))).toBeGreaterThan(0);
});

test("past the limit a request is refused at once, and those that waited are decoded together", async () => {
  const { responses, release } = await pileUp(Array(8).fill());
  const refused = await request(userIds[0]);
  expect([
    refused.status,
    refused.headers.get("Retry-After"),
    (await refused.json()).errors,
  ]).toEqual([
    503,
    "1",
    [
      {
        message: "The server is busy with 8 requests (ESPALIER_MAX_REQUESTS_IN_FLIGHT). Try again.",
        extensions: { code: "UNAVAILABLE" },
      },
    ],
  ]);
  expect((await fetch(new URL("/healthz", api.url))).status).toBe(200);
  release();

  const pages = await Promise.all(responses.map(pageOf));
  expect(pages.map(({ decoding }) => decoding.batchSize)).toEqual(Array(8).fill(8));
  for (const [at, { nodes }] of pages.entries())
    expect((await pageOf(request(userIds[at]))).nodes).toEqual(nodes);
});

test("a request whose client has gone is not decoded", async () => {
  const leaving = new AbortController();
  const { responses, release } = await pileUp([
    undefined,
    undefined,
    leaving.signal,
    leaving.signal,
    undefined,
  ]);
  leaving.abort();
  await Promise.allSettled(responses.slice(2, 4));
  // Two round trips, after which the server has seen those connections close.
  for (const _ of [1, 2]) await fetch(new URL("/healthz", api.url));
  release();
  expect((await pageOf(responses[4])).decoding.batchSize).toBe(3);
});

test("a request keeps its place until its work is over, even if its client has gone", async () => {
  const leaving = new AbortController();
  const { responses, release } = await pileUp(Array(8).fill(leaving.signal));
  leaving.abort();
  await Promise.allSettled(responses);
  for (const _ of [1, 2]) await fetch(new URL("/healthz", api.url));
  const status = () => fetch(`${api.url}?query={a}`).then((response) => response.status);
  const meanwhile = await status();
  release();
  expect(meanwhile).toBe(503);
  await vi.waitFor(async () => expect(await status()).toBe(400), { timeout: 30_000 });
});

test("every thread learns of a new item", async () => {
  await api.upsertItems([{ id: "late", title: "Larchline Tent" }]);
  // Two filters make two calls at once, one for each thread.
  const field = (rule) =>
    `recommendations(recentItemIds: ["${ids[0]}"], where: { rule: "${rule}" }) { edges { score } }`;
  const { a, b } = await api.ask(`{ a: ${field("id = 'late'")} b: ${field("id IN ('late')")} }`);
  expect(a.edges).toHaveLength(1);
  expect(b).toEqual(a);
});
