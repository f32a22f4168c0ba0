import { describe, expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import { atEnd } from "../support/cleanups.js";
import { temporaryFolder } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";
import { startServer } from "../support/server.js";

describe.each(["the embedded database", "PostgreSQL"])("on %s", (storage) => {
  let starting = null;
  async function start() {
    const db = await openDatabase(
      storage === "PostgreSQL" ? { url: startPostgres() } : { folder: temporaryFolder() },
    );
    atEnd(() => db.close());
    return startServer(db);
  }
  function serverFor(context) {
    if (storage === "PostgreSQL") needPostgres(context);
    starting ??= start();
    return starting;
  }
  const places = ({ userErrors }) =>
    userErrors.map(({ code, path }) => `${code} ${path.join(".")}`);

  test("an upsert merges attributes by name and by key, and a null removes", async (context) => {
    const api = await serverFor(context);
    const id = `'; DROP TABLE "Item"; -- \\ {é,😀}`;
    await api.upsertItems([
      {
        id,
        title: "Cap",
        description: "Warm",
        attributes: { a: 1, b: ["x"], stock: { de: 1, fr: 2 } },
      },
    ]);
    await api.upsertItems([
      { id, description: null, attributes: { a: null, stock: { fr: null, uk: 3 } } },
    ]);
    const query = `query ($id: ID!) {
      item(id: $id) { id title description attributes b: attribute(name: "b") c: attribute(name: "constructor") semanticId }
    }`;
    expect((await api.ask(query, { id })).item).toEqual({
      id,
      title: "Cap",
      description: null,
      attributes: { b: ["x"], stock: { de: 1, uk: 3 } },
      b: ["x"],
      c: null,
      semanticId: null,
    });
    expect(await api.deleteItems([id, "none"])).toMatchObject({
      count: 1,
      userErrors: [{ code: "NOT_FOUND", path: ["ids", "1"] }],
    });
    expect(await api.ask(query, { id })).toEqual({ item: null });
    expect(await api.ask(query, { id: "nul\0" })).toEqual({ item: null });
  });

  test("bad rows are reported by their place, and stop the others only if atomic", async (context) => {
    const api = await serverFor(context);
    const rows = [
      { id: "good" },
      { id: " " },
      { id: "x".repeat(257) },
      { id: "nul", title: "a\0b" },
      { id: "deep", attributes: { a: { b: { c: 1 } } } },
      { id: "orphan", parentId: "none" },
      { id: "big", description: "x".repeat(300_000) },
    ];
    const upsert = (atomic) =>
      api.mutate(
        "upsertItems",
        { items: ["[ItemInput!]!", rows], atomic: ["Boolean!", atomic] },
        "count",
      );
    const refused = await upsert(true);
    expect(places(refused)).toEqual([
      "INVALID items.1.id",
      "TOO_LARGE items.2.id",
      "INVALID items.3.title",
      "INVALID items.4.attributes.a.b",
      "NOT_FOUND items.5.parentId",
      "TOO_LARGE items.6",
    ]);
    expect([refused.count, await api.matches({ rule: "id = 'good'" })]).toEqual([0, []]);
    expect(await upsert(false)).toEqual({ ...refused, count: 1 });
    expect(await api.matches({ rule: "id = 'good'" })).toEqual(["good"]);
    expect(await api.upsertItems(Array(5001).fill({ id: "a" }))).toMatchObject({
      count: 0,
      userErrors: [
        {
          message:
            "The number of items is 5001, past the limit of 5000 (ESPALIER_MAX_ROWS_PER_MUTATION).",
        },
      ],
    });
  });

  test("a bare word among attributes is refused, not dropped", async (context) => {
    const api = await serverFor(context);
    const upsert = (value) =>
      api.failure(
        `mutation { upsertItems(items: [{ id: "good", attributes: { a: ${value} } }]) { count } }`,
      );
    expect(await upsert("FALSE")).toContain(
      "FALSE is not a JSON value. Write true, false or null in lower case",
    );
    expect(await upsert("{ de: [false, 1.5] }")).toBe("");
    expect(await api.matches({ rule: "a['de'] = FALSE AND a['de'] = 1.5" })).toEqual(["good"]);
  });

  test("variants hang under their parent, and go with it", async (context) => {
    const api = await serverFor(context);
    await api.upsertItems([
      { id: "m", parentId: "shirt" },
      { id: "shirt" },
      { id: "l", parentId: "shirt" },
    ]);
    expect(
      await api.ask(`{ item(id: "m") { parent { id variants { totalCount nodes { id } } } } }`),
    ).toEqual({
      item: {
        parent: { id: "shirt", variants: { totalCount: 2, nodes: [{ id: "l" }, { id: "m" }] } },
      },
    });
    expect(await api.matches({ rule: "id IN ('m', 'l', 'shirt')" })).toEqual(["shirt"]);
    const nested = await api.upsertItems([
      { id: "xm", parentId: "m" },
      { id: "shirt", parentId: "good" },
    ]);
    expect(places(nested)).toEqual(["INVALID items.0.parentId", "INVALID items.1.parentId"]);
    await api.deleteItems(["shirt"]);
    expect(await api.ask(`{ item(id: "m") { id } }`)).toEqual({ item: null });
  });

  test("events are kept in order, once per ID, and are erased with their user", async (context) => {
    const api = await serverFor(context);
    const event = (itemId, more) => ({
      userId: "ann",
      itemId,
      occurredAt: "2026-03-01T12:00:00+02:00",
      ...more,
    });
    await api.recordEvents([
      event("b", { id: "e1", rating: 4.5 }),
      event("c"),
      event("a", { occurredAt: "2026-02-01T00:00:00Z" }),
    ]);
    expect((await api.recordEvents([event("retried", { id: "e1", userId: "bob" })])).count).toBe(0);
    expect(await api.ask('{ user(id: "bob") { id } }')).toEqual({ user: null });
    await api.upsertItems([{ id: "b" }]);
    const query = `query ($after: String) { user(id: "ann") { events(first: 2, after: $after) {
      totalCount nodes { itemId item { id } type rating occurredAt } pageInfo { hasNextPage endCursor }
    } } }`;
    const { events } = (await api.ask(query)).user;
    expect(events).toMatchObject({
      totalCount: 3,
      nodes: [
        { itemId: "c", item: null, type: "view", occurredAt: "2026-03-01T10:00:00.000Z" },
        { itemId: "b", item: { id: "b" }, rating: 4.5 },
      ],
    });
    expect((await api.ask(query, { after: events.pageInfo.endCursor })).user.events).toMatchObject({
      nodes: [{ itemId: "a" }],
      pageInfo: { hasNextPage: false },
    });
    const erase = () => api.mutate("deleteUser", { id: ["ID!", "ann"] }, "deletedId");
    expect(await erase()).toEqual({ deletedId: "ann", userErrors: [] });
    expect(places(await erase())).toEqual(["NOT_FOUND id"]);
    await api.upsertUsers([{ id: "ann" }]);
    expect((await api.ask(query)).user.events.totalCount).toBe(0);
  });

  test.for([
    ["items", "id"],
    ["users", "id"],
    ["constraintSets", "id"],
    ["blocks", "itemId"],
    ["attributes", "name"],
  ])("the pages of %s add up to the whole list", async ([list, key], context) => {
    const api = await serverFor(context);
    const ids = ["p", "Q", "é", "10", "9"];
    await api.upsertItems(ids.map((id) => ({ id, attributes: { [id]: 1 } })));
    await api.upsertUsers(ids.map((id) => ({ id })));
    await api.block(ids);
    for (const id of ids) await api.upsertSet(id, {});
    const query = `query ($first: Int!, $after: String) { list: ${list}(first: $first, after: $after) {
      totalCount edges { cursor node { ${key} } } pageInfo { hasNextPage }
    } }`;
    const { list: whole } = await api.ask(query, { first: 500 });
    const edges = [];
    for (let more = true; more; ) {
      const { list: page } = await api.ask(query, { first: 2, after: edges.at(-1)?.cursor });
      edges.push(...page.edges);
      more = page.pageInfo.hasNextPage;
    }
    expect(edges).toEqual(whole.edges);
    expect(edges.map(({ node }) => node[key])).toEqual(expect.arrayContaining(ids));
    expect(whole.totalCount).toBe(edges.length);
    expect(await api.failure(query, { first: 2, after: "x" })).toMatch(
      /^BAD_USER_INPUT: The cursor is damaged/,
    );
    expect(await api.failure(query, { first: -1 })).toMatch(/^BAD_USER_INPUT: first is -1/);
  });

  test("writes at the same moment lose nothing of each other", async (context) => {
    const api = await serverFor(context);
    const attributes = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`n${at}`, at]));
    await Promise.all(
      Object.entries(attributes).flatMap(([name, value]) => {
        const rows = [{ id: "busy", attributes: { [name]: value } }];
        return [api.upsertItems(rows), api.upsertUsers(rows)];
      }),
    );
    expect(
      await api.ask(`{ item(id: "busy") { attributes } user(id: "busy") { attributes } }`),
    ).toEqual({
      item: { attributes },
      user: { attributes },
    });
  });
});
