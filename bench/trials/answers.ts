// Asks a server with a small heap for the largest answers that a token and a key can name, first one
// by one and then many at once, while a shopper goes on asking for an ordinary list.

import { randomBytes } from "node:crypto";
import { Pool } from "undici";
import { adminKey, type Server, startServer } from "../server.js";
import { during, recordEvents, type Settings, upsertItems, upsertSet } from "./shop.js";

export interface Sizes {
  heapMegabytes: number;
  /** How many items, and how many users, are as large as one may be. */
  largeRows: number;
  atOnce: number;
  /** Leaves out the cases whose names do not match. */
  only?: RegExp;
}

export interface Outcome {
  name: string;
  /** Of the request alone: OK, or the code of its first error. */
  code: string;
  sizeBytes: number;
  /** Of all that were sent at once. */
  codes: Record<string, number>;
  /** The shopper's slowest request, beside one and beside all. */
  slowestMs: [number, number];
}

type Case = [name: string, caller: "token" | "key" | "nobody", query: string, variables?: object];

const times = (count: number, write: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => write(at)).join(" ");
const aliases = (count: number, field: string): string => times(count, (at) => `a${at}: ${field}`);
const list = (size: string, fields: string, first = 500): string =>
  `recommendations(first: ${first}, where: { rule: "size = '${size}'" }) { ${fields} }`;
const nodes = (size: string, fields: string): string => `{ ${list(size, `nodes { ${fields} }`)} }`;
const unknownFields = Object.fromEntries(Array.from({ length: 60 }, (_, at) => [`f${at}`, 1]));

const cases: Case[] = [
  ["500 items with their attributes", "token", nodes("small", "id title attributes")],
  ["1,970 aliases of attributes", "token", nodes("small", aliases(1970, "attributes"))],
  ["1,970 aliases of attributes", "key", nodes("small", aliases(1970, "attributes"))],
  ["Aliases of id, just within the limit", "token", nodes("small", aliases(240, "id"))],
  ["Aliases of id, just within the limit", "key", nodes("small", aliases(950, "id"))],
  [
    "Long aliases of __typename",
    "token",
    nodes(
      "small",
      times(400, (at) => `${"a".repeat(500)}${at}: __typename`),
    ),
  ],
  ["Aliases of cursor", "token", `{ ${list("small", `edges { ${aliases(200, "cursor")} }`)} }`],
  ["Fields that fail", "token", nodes("small", aliases(100, "block { reason }"))],
  ["Fields that wait", "key", nodes("small", aliases(75, "semanticId"))],
  [
    "Aliases of variants",
    "key",
    nodes("small", aliases(25, "variants(first: 1) { nodes { id } }")),
  ],
  ["Large items, their IDs", "token", nodes("large", "id title")],
  ["Large items, whole", "token", nodes("large", "description attributes")],
  ["Large items, whole", "key", nodes("large", "description attributes")],
  ["Large items, one attribute", "key", nodes("large", 'attribute(name: "size")')],
  [
    "Large items, similar to each other",
    "key",
    `{ ${list("large", `nodes { similar(first: 99, where: { rule: "size = 'large'" }) { nodes { description } } }`, 99)} }`,
  ],
  [
    "Pages of large users",
    "key",
    `{ ${aliases(100, "users(first: 500) { nodes { attributes } }")} }`,
  ],
  [
    "Pages of events",
    "token",
    `{ user(id: "bea") { ${aliases(190, "events(first: 500) { nodes { itemId } }")} } }`,
  ],
  [
    "Aliases of a set's 50,000 IDs",
    "key",
    `{ constraintSet(id: "long") { ${aliases(1900, "included")} } }`,
  ],
  ["Aliases of config", "key", `{ ${aliases(1900, "config")} }`],
  [
    "Introspection",
    "nobody",
    `{ __schema { types { fields { type { ofType { ${aliases(20, "fields { ...F }")} } } } } } } fragment F on __Field { ${times(90, (at) => `${"a".repeat(200)}${at}: description`)} }`,
  ],
  [
    "A wrong variable of 4 MB",
    "key",
    "query ($where: ItemFilter) { items(where: $where) { totalCount } }",
    { where: { ...unknownFields, rule: "x".repeat(4_000_000) } },
  ],
];

async function stockLarge(server: Server, largeRows: number): Promise<void> {
  const small = Array.from({ length: 600 }, (_, at) => ({
    id: `small-${at}`,
    title: `Item ${at}`,
    attributes: { size: "small", text: randomBytes(450).toString("hex") },
  }));
  await upsertItems(server, small);
  await recordEvents(
    server,
    small.map(({ id }) => ({ userId: "bea", itemId: id, type: "impression" })),
  );
  await upsertSet(server, "long", {
    include: Array.from({ length: 50_000 }, (_, at) => `item-${at}`),
  });
  // The same text in each, since the server keeps every distinct value of an attribute for its rules.
  const text = randomBytes(62_000).toString("hex");
  for (let from = 0; from < largeRows; from += 20) {
    const ids = Array.from({ length: 20 }, (_, at) => `large-${from + at}`);
    await upsertItems(
      server,
      ids.map((id) => ({ id, description: text, attributes: { size: "large", text } })),
    );
    await server.ask("mutation ($users: [UserInput!]!) { upsertUsers(users: $users) { count } }", {
      users: ids.map((id) => ({ id, attributes: { text: text + text } })),
    });
  }
}

/** Fails if the server ends, or if any request of the shopper fails. */
export async function askForTooMuch(
  settings: Settings,
  { heapMegabytes, largeRows, atOnce, only = /./ }: Sizes,
  report: (outcome: Outcome) => void,
): Promise<{ peakMegabytes: number }> {
  const server = await startServer(["serve"], {
    NODE_OPTIONS: `--max-old-space-size=${heapMegabytes}`,
    ESPALIER_MAX_TOKEN_REQUESTS_PER_MINUTE: "1000000",
    ...settings,
  });
  const pool = new Pool(server.origin);
  try {
    await stockLarge(server, largeRows);
    const tokenOf = async (userId: string): Promise<string> => {
      const { made } = await server.ask<{ made: { token: string } }>(
        "mutation ($userId: ID!) { made: createUserToken(input: { userId: $userId }) { token } }",
        { userId },
      );
      return made.token;
    };
    const keys = { token: await tokenOf("bea"), key: adminKey, nobody: "none" };
    const shopper = await tokenOf("shopper");

    const send = async ([, caller, query, variables]: Case): Promise<
      Pick<Outcome, "code" | "sizeBytes">
    > => {
      const { body } = await pool.request({
        path: "/graphql",
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Bearer ${keys[caller]}` },
        body: JSON.stringify({ query, variables }),
      });
      // Not parsed, which would hold up the shopper in this process.
      const bytes = Buffer.from(await body.arrayBuffer());
      const code = /"code":"(\w+)"/.exec(bytes.toString("utf8", 0, 10_000))?.[1] ?? "OK";
      return { code, sizeBytes: bytes.length };
    };
    const beside = async <Result>(work: () => Promise<Result>): Promise<[Result, number]> => {
      let slowestMs = 0;
      const shop = async (): Promise<void> => {
        const startMs = performance.now();
        await server.ask(
          `{ ${list("small", "nodes { id title attributes }", 10)} }`,
          {},
          { key: shopper },
        );
        slowestMs = Math.max(slowestMs, Math.round(performance.now() - startMs));
      };
      return [await during([shop], work), slowestMs];
    };
    for (const one of cases.filter(([name]) => only.test(name))) {
      const [alone, aloneMs] = await beside(() => send(one));
      const [all, allMs] = await beside(() =>
        Promise.all(Array.from({ length: atOnce }, () => send(one))),
      );
      const codes: Outcome["codes"] = {};
      for (const { code } of all) codes[code] = (codes[code] ?? 0) + 1;
      report({ name: `${one[0]} (${one[1]})`, ...alone, codes, slowestMs: [aloneMs, allMs] });
    }
  } catch (error) {
    await pool.destroy();
    // A server that has ended by itself says why here.
    await server.stop();
    throw error;
  }
  await pool.close();
  return server.stop();
}
