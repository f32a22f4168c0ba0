// What live constraints cost, over HTTP, on a generated shop of 120,000 items.
// Usage: npm run bench:live-sets -- FOLDER, which keeps the shop and its model for the next run.
// With DATABASE_URL in place of a folder, it uses that PostgreSQL, which must be empty at first.

import { Dice } from "../src/demo/dice.js";
import { generateShop } from "../src/demo/shop.js";
import { copyShop } from "./copy-shop.js";
import { type Server, startCommand, startServer } from "./server.js";
import { interleave, printRatio, type Trial } from "./timing.js";

const storage = process.argv[2] ? ["--data", process.argv[2]] : [];
if (storage.length === 0 && !process.env.DATABASE_URL)
  throw new Error("Give a folder for the shop.");

const shop = generateShop({ items: 120_000, users: 20_000, now: new Date("2026-01-01") });
const dice = new Dice(2);
// A lot is drawn at random, so a set of lots is scattered over the whole trie: the hard case.
const items = shop.items.map((item) => ({
  ...item,
  attributes: { ...(item.attributes as object), lot: Math.floor(dice.between(0, 1000)) },
}));
const shares = { "0.1%": "lot < 1", "1%": "lot < 10", "30%": "lot < 300" };
const strategies = ["AUTO", "BEAM"];

function write(
  server: Server,
  name: string,
  argument: string,
  type: string,
  rows: object[],
): Promise<unknown> {
  const query = `mutation ($rows: [${type}!]!) { ${name}(${argument}: $rows) { userErrors { message } } }`;
  return server.ask(query, { rows });
}

const upsert = (server: Server, rows: object[]): Promise<unknown> =>
  write(server, "upsertItems", "items", "ItemInput", rows);

function saveSet(server: Server, id: string, rule: string): Promise<unknown> {
  const query = `mutation ($id: ID!, $rule: String) {
    upsertConstraintSet(id: $id, input: { rule: $rule }) { userErrors { message } } }`;
  return server.ask(query, { id, rule });
}

async function recommend(
  server: Server,
  turn: number,
  where: object | null,
  options: object,
): Promise<string[]> {
  const { page } = await server.ask<{ page: { nodes: { id: string }[] } }>(
    `query ($userId: ID, $where: ItemFilter, $options: RecommendationOptions) {
      page: recommendations(userId: $userId, where: $where, options: $options) { nodes { id } } }`,
    { userId: shop.users[turn % shop.users.length].id, where, options },
  );
  return page.nodes.map(({ id }) => id);
}

async function startTrained(): Promise<Server> {
  const server = await startServer(["serve", ...storage]);
  const { models } = await server.ask<{ models: { totalCount: number } }>(
    "{ models { totalCount } }",
  );
  if (models.totalCount > 0) return server;
  console.error("Loading the shop and training, once.");
  for (let from = 0; from < items.length; from += 5000)
    await upsert(server, items.slice(from, from + 5000));
  for (let from = 0; from < shop.events.length; from += 5000) {
    await write(
      server,
      "recordEvents",
      "events",
      "EventInput",
      shop.events.slice(from, from + 5000),
    );
  }
  for (const [id, rule] of Object.entries({
    ...shares,
    stocked: "in_stock",
    cheap: "price < 20",
  })) {
    await saveSet(server, id, rule);
  }
  await server.stop();
  await startCommand(["train", ...storage]).finish();
  return startServer(["serve", ...storage]);
}

let writes = Date.now() % 50_000;
const upserts: Record<string, (server: Server) => Promise<unknown>> = {
  "stock change"(server): Promise<unknown> {
    const { id, attributes } = items[writes++];
    // With the time, so that it is a change in every run.
    const in_stock = !(attributes as { in_stock?: boolean }).in_stock;
    return upsert(server, [{ id, attributes: { in_stock, counted: Date.now() } }]);
  },
  "new item"(server): Promise<unknown> {
    const { attributes, ...item } = items[writes++];
    return upsert(server, [
      { ...item, id: `new-${Date.now()}-${writes}`, attributes: { ...attributes, in_stock: true } },
    ]);
  },
};

async function timeWriteThenRead(server: Server, strategy: string): Promise<void> {
  const request = (turn: number): Promise<unknown> =>
    recommend(server, turn, { constraintSets: ["stocked"] }, { strategy });
  for (const [name, upsertOne] of Object.entries(upserts)) {
    const change = (): Promise<unknown> => upsertOne(server);
    // Alone, each follows one of its own kind. Together, the write follows a request.
    const { written, read, together } = await interleave(
      {
        written: () => change().then(() => change),
        read: (turn) => request(turn).then(() => () => request(turn + 1000)),
        together: (turn) =>
          request(turn).then(() => () => change().then(() => request(turn + 2000))),
      },
      20,
    );
    const apart = written.map((time, round) => time + read[round]);
    printRatio(`${strategy}: ${name} and the next request, against apart`, together, apart);
  }
}

async function timeFilters(server: Server, strategy: string): Promise<void> {
  let rules = 0;
  const within =
    (where: () => object | null): Trial =>
    (turn) =>
    () =>
      recommend(server, turn, where(), { strategy });
  const unseen = (rule: string): Trial =>
    within(() => ({ rule: `${rule} AND price < ${1e6 + rules++}` }));
  const trials: Record<string, Trial> = {
    none: within(() => null),
    ...Object.fromEntries(
      Object.keys(shares).map((id) => [`inside ${id}`, within(() => ({ constraintSets: [id] }))]),
    ),
    "a new rule for 1%": unseen("lot >= 990"),
    "a new rule for 26%": unseen("in_stock AND lot >= 700"),
    "a new rule for 88%": unseen("in_stock"),
  };
  const { none, ...others } = await interleave(trials, 40);
  for (const [name, times] of Object.entries(others))
    printRatio(`${strategy}: ${name}, against no filter`, times, none);
}

async function compareWithExhaustive(server: Server): Promise<void> {
  const users = 200;
  for (const id of Object.keys(shares)) {
    let shared = 0;
    for (let turn = 0; turn < users; turn++) {
      const top = (strategy: string): Promise<string[]> =>
        recommend(server, turn, { constraintSets: [id] }, { strategy, rescore: false });
      const exact = await top("EXHAUSTIVE");
      shared += (await top("BEAM")).filter((item) => exact.includes(item)).length / exact.length;
    }
    console.log(
      `BEAM inside ${id} shares ${((100 * shared) / users).toFixed(1)}% of EXHAUSTIVE's top 10`,
    );
  }
}

/** Every set is used once, so that its bitmap and its trie are there to be kept up. */
async function timeManySets(few: Server, many: Server): Promise<void> {
  const ids = Array.from({ length: 4995 }, (_, at) => `extra-${at}`);
  for (const [at, id] of ids.entries())
    await saveSet(many, id, `in_stock AND lot = ${at % 1000} AND price > ${at / 1000}`);
  for (const [at, id] of ids.entries()) {
    await recommend(many, at, { constraintSets: [id] }, { strategy: "BEAM" });
    // As many requests for the other, so that both are as warm.
    await recommend(few, at, { constraintSets: ["0.1%"] }, { strategy: "BEAM" });
  }
  for (const [name, change] of Object.entries(upserts)) {
    const times = await interleave(
      { few: () => () => change(few), many: () => () => change(many) },
      40,
    );
    printRatio(`${name} with 5,000 sets, against with 5`, times.many, times.few);
  }
}

async function withServer(
  name: string,
  server: Server,
  work: (server: Server) => Promise<void>,
): Promise<void> {
  try {
    await work(server);
  } finally {
    console.log(`Peak memory ${name}: ${(await server.stop()).peakMegabytes} MB`);
  }
}

await withServer("over the filters", await startTrained(), async (server) => {
  await compareWithExhaustive(server);
  for (const strategy of strategies) await timeFilters(server, strategy);
  for (const strategy of strategies) await timeWriteThenRead(server, strategy);
});

const copy = await copyShop(process.argv[2]);
try {
  await withServer("with 5 sets", await startServer(["serve", ...storage]), async (few) =>
    withServer("with 5,000 sets", await startServer(["serve"], copy.settings), (many) =>
      timeManySets(few, many),
    ),
  );
} finally {
  await copy.remove();
}
