import { expect, test, vi } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { recommendations, startServer, trainQuickly } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, seenBy } = await stockAndTrain(db);
let nowMs = Date.parse("2030-01-01T00:00Z");
const api = await startServer(db, { clock: () => nowMs });
const [userId] = userIds;
const unseen = ids.filter((id) => !seenBy(userId).includes(id));

const errorOf = ({ userErrors: [error] }) =>
  `${error.code} ${error.path.join(".")}: ${error.message}`;
const readSet = async (id, fields) =>
  (await api.ask(`{ constraintSet(id: "${id}") { ${fields} } }`)).constraintSet;
const offered = async (where) =>
  (await api.recommend({ userId, where, first: 500, options: { strategy: "BEAM" } })).ids;

test.each([
  [
    "in_stock AND\nprcie < 5",
    'INVALID_RULE input.rule: Line 2, column 1: No item has had an attribute "prcie". Did you mean "price"?',
  ],
  [
    "price < $budget",
    "INVALID_RULE input.rule: Line 1, column 9: A saved set cannot have $ names. Put that part in the request's rule.",
  ],
  [
    "SET('kept')",
    'INVALID_RULE input.rule: Sets cannot use each other in a circle: "kept" uses "kept".',
  ],
  [
    "SET('outer')",
    'INVALID_RULE input.rule: Sets cannot use each other in a circle: "kept" uses "outer" uses "kept".',
  ],
  [
    " ".repeat(20_001),
    "TOO_LARGE input.rule: The rule's length is 20001, past the limit of 20000 (ESPALIER_MAX_RULE_LENGTH).",
  ],
])("a bad rule is refused, and the old definition stays (%#)", async (rule, error) => {
  await api.upsertSet("kept", { rule: "in_stock" });
  await api.upsertSet("outer", { rule: "SET('kept')" });
  expect(errorOf(await api.upsertSet("kept", { rule, include: ["x"] }))).toBe(error);
  expect(await readSet("kept", "rule version included")).toEqual({
    rule: "in_stock",
    version: 1,
    included: [],
  });
});

test("an edit of a set reaches every set and request that leads to it", async () => {
  await api.upsertSet("middle", { rule: "SET('outer')" });
  for (const id of unseen.slice(0, 2)) {
    await api.upsertSet("kept", { rule: `id = '${id}'` });
    expect(await offered({ rule: "SET('middle')" })).toEqual([id]);
  }
  await api.deleteSet("middle");
});

test("a set in use cannot be deleted", async () => {
  expect(errorOf(await api.deleteSet("kept"))).toBe(
    'IN_USE id: The set "kept" is used by "outer". Take it out of each such rule first.',
  );
  await api.deleteSet("outer");
  expect((await api.deleteSet("kept")).deletedId).toBe("kept");
});

test("a mistake in a request's rule comes with its line and column", async () => {
  const { errors } = await api.send(recommendations, { where: { rule: "TRUE AND\n  prcie < 5" } });
  expect(errors).toMatchObject([{ extensions: { code: "BAD_USER_INPUT", line: 2, column: 3 } }]);
});

test("a rule may wait for an attribute, and outlives the last item that had it", async () => {
  expect(
    (await api.upsertSet("vegan", { rule: "vegan", allowUnknownAttributes: true })).constraintSet
      .size,
  ).toBe(0);
  await api.upsertItems([{ id: "tofu", attributes: { vegan: true } }]);
  expect(await offered({ constraintSets: ["vegan"] })).toEqual(["tofu"]);
  await api.deleteItems(["tofu"]);
  const restarted = await startServer(db);
  expect([
    await restarted.matches({ constraintSets: ["vegan"] }),
    await restarted.matches({ rule: "vegan" }),
  ]).toEqual([[], []]);
});

test("expectedVersion stops a second editor, and history leads back", async () => {
  await api.upsertSet("sale", { rule: "price < 20", include: [ids[0]], description: "Sale" }, 0);
  expect(errorOf(await api.upsertSet("sale", { rule: "TRUE" }, 0))).toBe(
    'CONFLICT expectedVersion: The set "sale" exists already. Choose another ID.',
  );
  const before = await offered({ constraintSets: ["sale"] });
  await api.upsertSet("sale", { rule: null }, 1);
  await api.updateSet("sale", { include: [ids[1]], exclude: [ids[0]] });
  expect(errorOf(await api.revertSet("sale", 9))).toMatch(/^NOT_FOUND version: /);
  await api.revertSet("sale", 1);

  expect(await offered({ constraintSets: ["sale"] })).toEqual(before);
  const first = { rule: "price < 20", included: [ids[0]], excluded: [], description: "Sale" };
  const { history } = await readSet(
    "sale",
    "history(first: 3) { totalCount pageInfo { endCursor } nodes { version rule included excluded description } }",
  );
  expect(history.nodes).toEqual([
    { ...first, version: 4 },
    { ...first, version: 3, rule: null, included: [ids[1]], excluded: [ids[0]] },
    { ...first, version: 2, rule: null },
  ]);
  expect(
    await readSet("sale", `history(after: "${history.pageInfo.endCursor}") { nodes { version } }`),
  ).toEqual({
    history: { nodes: [{ version: 1 }] },
  });
});

test("an enforced set holds for every recommendation, but not for the catalog", async () => {
  await api.upsertSet("legal", { include: unseen.slice(0, 3), enforced: true });
  expect((await offered({ rule: "TRUE" })).sort()).toEqual(unseen.slice(0, 3).sort());
  expect(await api.matches()).toHaveLength(ids.length);
  await api.upsertSet("legal", { enforced: false });
  expect(await offered()).toHaveLength(unseen.length);
});

test("a window with NOW opens and closes with no write", async () => {
  await api.upsertItems([{ id: "launch", attributes: { starts: "2030-01-02" } }]);
  await api.upsertSet("new", { rule: "starts BETWEEN NOW - 1d AND NOW" });
  await api.upsertSet("promoted", { rule: "SET('new')" });
  const counts = [];
  for (const time of ["01T23:59:59.999", "02T00:00", "03T00:00", "03T00:00:00.001"]) {
    nowMs = Date.parse(`2030-01-${time}Z`);
    counts.push((await offered({ constraintSets: ["promoted"] })).length);
  }
  expect(counts).toEqual([0, 1, 1, 0]);
});

test("only unblockItems undoes a block", async () => {
  const where = { constraintSets: ["toys"] };
  await api.upsertItems([{ id: "toy" }]);
  expect(await api.block(["toy", "typo"])).toMatchObject({ count: 2, unknownIds: ["typo"] });
  await api.upsertSet("toys", { include: ["toy", "typo"] });
  await api.deleteItems(["toy"]);
  await api.upsertItems([{ id: "toy", title: "Safe now" }, { id: "typo" }]);
  expect(await offered(where)).toEqual([]);
  expect(await api.ask('{ item(id: "toy") { block { reason } } }')).toEqual({
    item: { block: { reason: "Recall" } },
  });
  expect(await api.unblock(["toy", "other"])).toMatchObject({
    count: 1,
    userErrors: [{ code: "NOT_FOUND" }],
  });
  expect(await offered(where)).toEqual(["toy"]);
});

test("a set reports its trie, which is regenerated after a change", async () => {
  const trie = async () =>
    (await readSet("some", "trie { nodesPerLevel sizeBytes builtAtVersion pendingChanges }")).trie;
  await api.upsertSet("some", { include: [ids[0]] });
  const built = await trie();
  expect(built).toMatchObject({ nodesPerLevel: [1, 1, 1], sizeBytes: 546, pendingChanges: 0 });
  await api.updateSet("some", { include: [ids[1], ids[2]] });
  expect(await trie()).toEqual({ ...built, pendingChanges: 2 });
  await vi.waitFor(
    async () =>
      expect(await trie()).toMatchObject({
        pendingChanges: 0,
        builtAtVersion: `${Number(built.builtAtVersion) + 1}`,
      }),
    { timeout: 30_000 },
  );
});

test("a new item gets its codes from its words at once, the same in every process", async () => {
  const read = async (server, id) =>
    (await server.ask(`{ item(id: "${id}") { title description attributes semanticId } }`)).item;
  const write = async (id) => {
    const { semanticId: _, ...content } = await read(api, id);
    await api.upsertItems([{ id: "copy", ...content }]);
    return (await read(api, "copy")).semanticId;
  };
  const [tent, other] = [await write(ids[0]), await write(ids[30])];
  expect(tent).not.toEqual(other);
  await api.upsertItems([{ id: "copy", attributes: { price: 1, in_stock: false } }]);
  expect((await read(await startServer(db), "copy")).semanticId).toEqual(other);
  expect(await offered({ rule: "id = 'copy'" })).toEqual(["copy"]);
});

test("similar leaves out its item, and reads it as $anchor", async () => {
  const { item } = await api.ask(`{ item(id: "${ids[3]}") {
    attributes
    all: similar(first: 500) { nodes { id } }
    dearer: similar(where: { rule: "brand != $anchor.brand AND price > $anchor.price" }) { edges { source node { attributes } } }
  } }`);
  expect(item.all.nodes.map(({ id }) => id)).toEqual(expect.arrayContaining(ids.toSpliced(3, 1)));
  expect(item.all.nodes).not.toContainEqual({ id: ids[3] });
  expect(item.dearer.edges).toHaveLength(10);
  for (const { source, node } of item.dearer.edges) {
    expect([source, node.attributes.brand === item.attributes.brand]).toEqual(["MODEL", false]);
    expect(node.attributes.price).toBeGreaterThan(item.attributes.price);
  }
});

test("a cursor outlives a restart and a new model, and fits no other request", async () => {
  const request = {
    userId,
    where: { rule: "price > $a AND price > $b", variables: { a: 0, b: 0 } },
  };
  const { ids: shown, endCursor: after } = await api.recommend(request);
  await trainQuickly(db, { seed: 5 });
  const restarted = await startServer(db);
  const reordered = {
    userId,
    options: {},
    where: { variables: { b: 0, a: 0 }, rule: request.where.rule, exclude: [] },
  };
  const rest = await restarted.recommend({ ...reordered, after, first: 500 });
  expect(new Set([...shown, ...rest.ids]).size).toBe(shown.length + rest.ids.length);
  expect(shown.length + rest.ids.length).toBe(rest.eligibleCount);

  const flipped = `${after.slice(0, 30)}${after[30] === "A" ? "B" : "A"}${after.slice(31)}`;
  const damaged = ["", "x", after.slice(0, -4), `${after}!`, flipped].map((cursor) => ({
    after: cursor,
  }));
  for (const change of [
    ...damaged,
    { userId: "other" },
    { where: null },
    { options: { includeSeen: true } },
  ]) {
    expect(await api.failure(recommendations, { ...request, after, ...change })).toMatch(
      /^BAD_USER_INPUT: The cursor is damaged/,
    );
  }
});

test("a feed ends at the depth limit", async () => {
  const shallow = await startServer({ ...db, limits: { ...db.limits, feedDepth: 15 } });
  const last = await shallow.recommend({
    userId,
    after: (await shallow.recommend({ userId })).endCursor,
  });
  expect(last).toMatchObject({ ids: { length: 5 }, hasNextPage: false });
  expect(await shallow.failure(recommendations, { userId, after: last.endCursor })).toBe(
    "BAD_USER_INPUT: The next item's rank is 16, past the limit of 15 (ESPALIER_MAX_FEED_DEPTH).",
  );
});

test("explainItem names everything that keeps an item out", async () => {
  await api.upsertItems([
    { id: "coat", attributes: { price: 90 } },
    { id: "coat-m", parentId: "coat", attributes: { size: "M", left: 0 } },
    { id: "coat-l", parentId: "coat", attributes: { size: "L", left: 2 } },
  ]);
  await api.upsertSet("available", { rule: "left > 0" });
  await api.upsertSet("sellable", { rule: "price > 0 AND SET('available')" });
  await api.upsertSet("picks", { exclude: ["coat-l"] });
  const explain = async (id, request) => {
    const { explainItem } = await api.ask(
      `{ explainItem(id: "${id}", ${request}) { eligible reasons { kind message variantIds } } }`,
    );
    expect(explainItem.eligible).toBe(explainItem.reasons.length === 0);
    return explainItem.reasons.map(
      ({ kind, message, variantIds }) => `${kind} [${variantIds}] ${message}`,
    );
  };

  expect(await explain("coat", 'where: { constraintSets: ["sellable"] }')).toEqual([]);
  expect(
    await explain(
      "coat",
      `where: { constraintSets: ["sellable"], rule: "price < 100 AND size = 'M'" }`,
    ),
  ).toEqual([
    "RULE [coat-l] It fails this part of the request's rule: size = 'M'",
    `RULE [coat-m] It fails this part of the rule of the set "sellable": SET('available')`,
    'RULE [coat-m] It fails this part of the rule of the set "available": left > 0',
  ]);
  await api.block(["coat-m"]);
  expect(
    await explain(
      "coat",
      'recentItemIds: ["coat-m"], where: { constraintSets: ["picks"], exclude: ["coat"] }',
    ),
  ).toEqual([
    "BLOCKED [coat-m] It is blocked. Only unblockItems undoes that.",
    'EXCLUDED_FROM_SET [coat-l] It is excluded from the set "picks".',
    'NOT_IN_SET [coat-m,coat-l] It is not included in the set "picks".',
    "SEEN [] It has been seen. includeSeen lets it in.",
    "EXCLUDED [] The request's exclude names it.",
  ]);
  expect(await explain("none", "")).toEqual(['UNKNOWN_ITEM [] There is no item "none".']);
});

test("attributes lists types, keys, counts and common values", async () => {
  await api.upsertItems([
    { id: "x", attributes: { aa: ["red", "blue"], ab: { de: 1, fr: 1 } } },
    { id: "y", attributes: { aa: "red", ab: { de: 2 } } },
    { id: "z", attributes: { aa: 5 } },
  ]);
  await api.deleteItems(["z"]);
  const { attributes } = await api.ask(
    "{ attributes(first: 2) { nodes { name types keys count commonValues { value count } } } }",
  );
  const counted = (first, second) => [
    { value: first, count: 2 },
    { value: second, count: 1 },
  ];
  expect(attributes.nodes).toEqual([
    {
      name: "aa",
      types: ["LIST", "NUMBER", "TEXT"],
      keys: [],
      count: 2,
      commonValues: counted("red", "blue"),
    },
    { name: "ab", types: ["NUMBER"], keys: ["de", "fr"], count: 2, commonValues: counted(1, 2) },
  ]);
});

test("a recalled variant does not escape by leaving its parent", async () => {
  const where = { rule: "id IN ('cot', 'cot-s', 'cot-l')" };
  const parts = [
    { id: "cot-s", parentId: "cot" },
    { id: "cot-l", parentId: "cot" },
  ];
  await api.upsertItems([{ id: "cot" }, ...parts]);
  await api.block(["cot"]);
  await api.upsertItems([{ id: "cot-s", parentId: null }]);
  await api.deleteItems(["cot"]);
  await api.upsertItems([{ id: "cot-l" }]);
  expect(await offered(where)).toEqual([]);
  expect(await api.unblock(["cot"])).toMatchObject({ count: 1, userErrors: [] });
  expect((await offered(where)).sort()).toEqual(["cot-l", "cot-s"]);
});

test("sets can be listed while one of them is deleted", async () => {
  for (let round = 0; round < 5; round++) {
    await api.upsertSet("brief", { rule: "TRUE" });
    const query =
      "{ constraintSets { nodes { size items(first: 1) { totalCount } trie { sizeBytes } } } }";
    const [failure] = await Promise.all([api.failure(query), api.deleteSet("brief")]);
    expect(failure).toBe("");
  }
});
