import { describe, expect, test, vi } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { recommendations, startServer, trainQuickly } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, seenBy, model } = await stockAndTrain(db, { items: 4500, users: 200 });
const api = await startServer(db);
const [userId] = userIds;
const unseen = ids.filter((id) => !seenBy(userId).includes(id));

describe.each([0, 1, 5, 121, 3630])("inside a set of %i items", (size) => {
  const members = unseen.slice(500, 500 + size);
  const where = { constraintSets: [`of-${size}`] };

  test.each(["BEAM", "EXHAUSTIVE", "AUTO"])(
    "%s gives a full page of distinct members",
    async (strategy) => {
      await api.upsertSet(`of-${size}`, { include: members });
      for (const [first, rescore] of [
        [1, true],
        [10, true],
        [10, false],
        [200, true],
        [200, false],
      ]) {
        const page = await api.recommend({ userId, where, first, options: { strategy, rescore } });
        expect(page.ids).toHaveLength(Math.min(first, size));
        expect(new Set(page.ids).size).toBe(page.ids.length);
        expect(page.ids.filter((id) => !members.includes(id))).toEqual([]);
        expect(page).toMatchObject({ eligibleCount: size, hasNextPage: first < size });
        expect(page.edges).toEqual(page.edges.toSorted((a, b) => b.score - a.score));
        expect(page.edges).toMatchObject(
          page.ids.map((_, at) => ({ rank: at + 1, source: "MODEL" })),
        );
      }
    },
  );
});

test("seen items are left out, unless includeSeen", async () => {
  await api.upsertSet("some-seen", { include: [seenBy(userId)[0], unseen[0], unseen[1]] });
  const request = { userId, recentItemIds: [unseen[0]], where: { constraintSets: ["some-seen"] } };
  expect(await api.recommend(request)).toMatchObject({ ids: [unseen[1]], eligibleCount: 1 });
  expect((await api.recommend({ ...request, options: { includeSeen: true } })).ids).toHaveLength(3);
});

test("recentItemIds continue the history as views that were stored just now would", async () => {
  const occurredAt = new Date();
  await api.recordEvents(
    seenBy(userId).map((itemId) => ({ userId: "viewer", itemId, type: "view", occurredAt })),
  );
  const stored = await api.recommend({ userId: "viewer" });
  expect(await api.recommend({ recentItemIds: [...seenBy(userId), "unknown"] })).toEqual({
    ...stored,
    requestId: expect.any(String),
    endCursor: expect.any(String),
    pageInfo: expect.anything(),
  });
  expect((await api.recommend({ userId: "viewer", recentItemIds: [unseen[7]] })).edges).not.toEqual(
    stored.edges,
  );
});

test.each([100, 4400])("an exclude of %i IDs still leaves a full page", async (count) => {
  const best = await api.recommend({ userId, first: 100, options: { strategy: "BEAM" } });
  const exclude = [...new Set([...best.ids, ...unseen])].slice(0, count);
  const page = await api.recommend({ userId, where: { exclude }, options: { strategy: "BEAM" } });
  expect(page.ids.filter((id) => !exclude.includes(id))).toHaveLength(10);
  expect(page.eligibleCount).toBe(unseen.length - count);
});

test("a visitor with no history gets what is popular inside the constraint, as of now", async () => {
  const nowMs = Date.now();
  const events = (itemId, count, daysAgo) =>
    Array.from({ length: count }, (_, fan) => ({
      userId: `fan-${fan}`,
      itemId,
      occurredAt: new Date(nowMs - daysAgo * 86_400_000),
    }));
  await api.recordEvents([
    ...events("old-hit", 30, 70),
    ...events("new-hit", 3, 0),
    ...events("steady", 2, 0),
  ]);
  await api.upsertItems(["unsold", "old-hit", "steady", "new-hit"].map((id) => ({ id })));
  await api.upsertSet("hits", { include: ["unsold", "old-hit", "steady", "new-hit"] });
  const request = { userId: "nobody", where: { constraintSets: ["hits"] } };

  const page = await api.recommend(request);
  expect(page).toMatchObject({ ids: ["new-hit", "steady", "old-hit", "unsold"], model: null });
  expect(page.edges).toMatchObject(
    [3, 2, 30 / 32, 0].map((score) => ({ source: "POPULAR", score: expect.closeTo(score, 2) })),
  );
  await api.recordEvents(events("unsold", 9, 0));
  expect((await api.recommend(request)).ids[0]).toBe("unsold");
  for (let fan = 0; fan < 30; fan++) await api.mutate("deleteUser", { id: ["ID!", `fan-${fan}`] });
  expect((await api.recommend(request)).edges).toMatchObject(Array(4).fill({ score: 0 }));
});

test("levelWeights weigh each level's log-probability", async () => {
  await api.upsertSet("one", { include: [unseen[0]] });
  const score = async (levelWeights) => {
    const options = { rescore: false, strategy: "BEAM", levelWeights };
    return (await api.recommend({ userId, where: { constraintSets: ["one"] }, options })).edges[0]
      .score;
  };
  const [first, rest] = [await score([1, 0, 0]), await score([0, 1, 1])];
  expect(Math.max(first, rest)).toBeLessThan(0);
  expect(await score(undefined)).toBeCloseTo(first + rest, 4);
  expect(await score([3, 1, 1])).toBeCloseTo(3 * first + rest, 4);
});

test.each([
  [
    [3, 0.5],
    [3, 0.5, 0.5],
  ],
  [
    [3, 1, 0, 9],
    [3, 1, 0],
  ],
  [[], [1, 1, 1]],
])("a placement's levelWeights %j serve a model of three levels as %j", async (stored, fitted) => {
  const options = { rescore: false, strategy: "BEAM" };
  await api.upsertPlacement("weighted", { options: { ...options, levelWeights: stored } });
  const scored = async (request) =>
    (await api.recommend({ userId, ...request })).edges.map(({ node, score }) => [node.id, score]);
  const expected = await scored({ options: { ...options, levelWeights: fitted } });
  expect(expected).toHaveLength(10);
  expect(await scored({ placement: "weighted" })).toEqual(expected);
});

test("options.model picks a model, and activateModel switches all requests", async () => {
  const other = await trainQuickly(db, { seed: 2, activate: false });
  const activate = (id) =>
    api.mutate("activateModel", { id: ["ID!", id] }, "model { active settings }");
  const named = await api.recommend({ userId, options: { model: other.id } });
  expect(named.model.id).toBe(other.id);
  expect((await api.recommend({ userId })).model.id).toBe(model.id);

  expect(await activate(other.id)).toMatchObject({
    model: { active: true, settings: { seed: 2 } },
  });
  expect(await api.recommend({ userId })).toMatchObject({ edges: named.edges, model: named.model });
  expect(await activate("none")).toMatchObject({
    model: null,
    userErrors: [{ code: "NOT_FOUND" }],
  });
  await activate(model.id);
  expect((await api.recommend({ userId })).edges).not.toEqual(named.edges);
});

test.each([
  [{ first: -1 }, "first is -1. Ask for 0 to 500 at a time."],
  [{ first: 501 }, "first is 501, past the limit of 500 (ESPALIER_MAX_FIRST)."],
  [
    { where: { constraintSets: ["of-12"] } },
    'There is no constraint set "of-12". Did you mean "of-1"?',
  ],
  [{ options: { model: "best" } }, 'There is no model "best". List them with the models query.'],
  [{ options: { beamWidth: 0 } }, "beamWidth is 0. Give 1 to 2048, or leave it out."],
  [
    { options: { beamWidth: 2049 } },
    "beamWidth is 2049, past the limit of 2048 (ESPALIER_MAX_BEAM_WIDTH).",
  ],
  [{ options: { levelWeights: [1, -1, 1] } }, "Each of levelWeights must be from 0 to 1000."],
  [
    { options: { levelWeights: [1] } },
    "levelWeights has 1 weights, but the model's IDs have 3 levels. Give one weight for each.",
  ],
  [{ where: { variables: [1] } }, 'variables must be an object, such as {"budget": 50}.'],
])("%j is refused with its cause", async (request, message) => {
  expect(await api.failure(recommendations, { userId, ...request })).toBe(
    `BAD_USER_INPUT: ${message}`,
  );
});

test("one failed carousel leaves the others", async () => {
  const { data } = await api.send(`{
    bad: recommendations(first: -1) { eligibleCount }
    good: recommendations(first: 0) { nodes { id } pageInfo { hasNextPage endCursor } }
  }`);
  expect(data).toEqual({
    bad: null,
    good: { nodes: [], pageInfo: { hasNextPage: true, endCursor: null } },
  });
});

test("a page of 50 users takes no more SQL statements than a page of 2", async () => {
  // The embedded database has this one connection.
  const connection = await db.pool.connect();
  connection.release();
  const query = vi.spyOn(connection, "query");
  const count = async (first) => {
    query.mockClear();
    const { users } = await api.ask(`{
      users(first: ${first}) { nodes {
        events { totalCount nodes { item { title parent { id } } } }
        recommendations { model { active } nodes { title semanticId block { reason } } }
      } }
    }`);
    expect(users.nodes).toMatchObject(
      Array(first).fill({ recommendations: { nodes: { length: 10 } } }),
    );
    return query.mock.calls.length;
  };
  // The server's own duties share the connection, and can only add to a count.
  const statements = async (first) => {
    const counts = [];
    while (counts.length < 8) counts.push(await count(first));
    return Math.min(...counts);
  };
  const few = await statements(2);
  expect(few).toBeGreaterThan(3);
  expect(few).toBeLessThan(10);
  expect(await statements(50)).toBe(few);
});
