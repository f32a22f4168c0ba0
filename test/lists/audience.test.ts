// Whom to tell about an item, by query and by command, in a shop with no model.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { beforeEach, expect, test } from "vitest";
import { Audiences } from "../../src/lists/audience/audiences.js";
import { Shop } from "../../src/shop/shop.js";
import { servedShop } from "../store/events/shop.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { startServer } from "../support/server.js";

const shop = servedShop();
const query = `
  query ($itemId: ID! = "a", $includeBuyers: Boolean! = false, $first: Int! = 100, $after: String) {
    audience(itemId: $itemId, includeBuyers: $includeBuyers, first: $first, after: $after) {
      nodes { id }
      edges { score node { id } }
      pageInfo { hasNextPage endCursor }
    }
  }`;

async function audience(variables, api = shop.api) {
  const { nodes, edges, pageInfo } = (await api.ask(query, variables)).audience;
  return { ids: nodes.map(({ id }) => id), edges, ...pageInfo };
}

function buy(userId, ...itemIds) {
  const orderId = `${userId} ${itemIds}`;
  const events = itemIds.map((itemId) => [itemId, "purchase", { orderId }]);
  return shop.record(userId, events);
}

const buyers = ["one", "three", "two"];
const expected = ["looker", "partner", "busy", "=1+1"];

beforeEach(async () => {
  for (const id of buyers) await buy(id, "a-red", "b");
  await buy("partner", "b");
  await buy("busy", "c", "d", "e");
  await buy("=1+1", "c");
  await shop.record("looker", [["a", "view"]]);
  await buy("critic", "b");
  await shop.record("critic", [["a", "dislike"]]);
  await shop.api.upsertUsers([{ id: "idle" }]);
});

test("those who looked at it or bought what goes with it come before the merely active", async () => {
  const { ids, edges } = await audience();
  expect(ids).toEqual(expected);
  const scores = edges.map(({ score }) => score);
  expect(scores).toEqual([...new Set(scores)].sort((a, b) => b - a));
  expect((await audience({ itemId: "a-blue" })).ids).toEqual(expected);
  expect((await audience({ includeBuyers: true })).ids.sort()).toEqual(
    [...expected, ...buyers].sort(),
  );
});

test("an item that nobody has seen goes to those who bought one with a like title", async () => {
  await shop.api.upsertItems([
    { id: "old", title: "Brass garden lantern" },
    { id: "new", title: "Copper garden lantern" },
  ]);
  await buy("gardener", "old");
  expect((await audience({ itemId: "new", first: 2 })).ids).toEqual(["gardener", "busy"]);
  await shop.api.deleteItems(["old", "new"]);
});

test("later pages repeat nobody, and leave out who was erased or has bought since", async () => {
  const { ids, endCursor: after, hasNextPage } = await audience({ first: 1 });
  expect([ids, hasNextPage]).toEqual([["looker"], true]);
  expect((await audience({ after }, await startServer(shop.db))).ids).toEqual(expected.slice(1));
  await shop.erase("partner");
  await buy("busy", "a");
  expect(await audience({ after })).toMatchObject({ ids: ["=1+1"], hasNextPage: false });
  expect((await audience()).ids).toEqual(["looker", "=1+1"]);
});

test("an audience longer than one ranking is the same as in one", async () => {
  const opened = await Shop.open(shop.db);
  const audiences = new Audiences(opened, { membersPerRanking: 2, mostRankings: 1 });
  const places = await audiences.read({ itemId: "a", includeBuyers: true }, 100);
  await opened.close();
  expect(places.map(({ userId }) => userId)).toEqual((await audience({ includeBuyers: true })).ids);
});

test("bad requests are refused", async () => {
  const { api } = shop;
  expect(await api.failure(query, { itemId: "z" })).toBe('BAD_USER_INPUT: There is no item "z".');
  expect(await api.failure(query, { first: 501 })).toMatch(/past the limit of 500/);
  const { endCursor: after } = await audience({ first: 1 });
  expect(await api.failure(query, { itemId: "b", after })).toMatch(/comes from another list/);
  expect(await (await shop.browserOf("one")).failure(query)).toMatch(/^FORBIDDEN/);
});

test("the command writes the same users, with text that no spreadsheet runs", async () => {
  const cwd = temporaryFolder();
  const run = (...args) =>
    espalier(["audience", ...args, "--data", shop.db.location.folder], { cwd });
  expect((await run("all.csv", "--item", "a")).stdout).toBe("Wrote 4 users to all.csv.\n");
  const rows = parse(readFileSync(join(cwd, "all.csv")), { columns: true });
  expect(rows.map(({ rank, user_id }) => `${rank} ${user_id}`)).toEqual([
    "1 looker",
    "2 partner",
    "3 busy",
    "4 '=1+1",
  ]);
  expect(Number(rows[1].score)).toBeCloseTo((await audience()).edges[1].score, 5);
  const failed = await run("none.csv", "--item", "z");
  expect([failed.status, failed.stderr]).toEqual([
    1,
    expect.stringContaining('There is no item "z".'),
  ]);
  expect(readdirSync(cwd)).toEqual(["all.csv"]);
});
