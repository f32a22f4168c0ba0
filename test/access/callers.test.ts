import { describe, expect, test } from "vitest";
import { revokeKey } from "../../src/store/config/keys.js";
import { temporaryDatabase } from "../support/database.js";
import { apiOf, socketClient, startServer, trainQuickly } from "../support/server.js";

const db = await temporaryDatabase();
let nowMs = Date.now();
const api = await startServer(db, {
  clock: () => nowMs,
  env: { ESPALIER_CORS_ORIGINS: "https://shop.example/, http://localhost:3000" },
});
const item = (id, market, more) => ({
  id,
  title: `Tent ${id}`,
  attributes: { market, price: 5, cost: 3 },
  ...more,
});
await api.upsertItems([
  ...["de1", "de2", "de3"].map((id) => item(id, "de")),
  ...["us1", "us2"].map((id) => item(id, "us")),
  item("both", null),
  item("both-de", "de", { parentId: "both" }),
  item("both-us", "us", { parentId: "both" }),
]);
await api.upsertUsers([{ id: "bea", attributes: { size: "M", cost: 1 } }]);
await api.recordEvents(
  ["bea", "sam"].flatMap((userId) => ["us1", "de1"].map((itemId) => ({ userId, itemId }))),
);
await trainQuickly(db);
await api.ask('mutation { setAttributePrivacy(name: "cost", private: true) { catalogVersion } }');
await api.upsertPlacement("market", { where: { rule: "market = $market" } });
await api.upsertPlacement("probe", { where: { rule: "cost < $most" } });

const inGermany = {
  userId: "bea",
  where: { rule: "market = $market AND cost > 0", variables: { market: "de" }, exclude: ["de3"] },
};
const tokenFor = async (input, by = api) => (await by.createToken(input)).token;
const token = await tokenFor(inGermany);
const bea = api.as(token);
const recommender = api.as((await api.createKey(["RECOMMEND"])).secret);
const codeOf = async (caller, query) => (await caller.failure(query)).split(":")[0];
const ping = "{ recommendations { eligibleCount } }";

describe("a user token", () => {
  test("neither reads nor writes another user", async () => {
    for (const query of [
      '{ recommendations(userId: "sam") { eligibleCount } }',
      '{ item(id: "de1") { similar(userId: "sam") { eligibleCount } } }',
      '{ user(id: "sam") { id } }',
      'mutation { recordEvents(events: [{ userId: "bea", itemId: "x" }, { userId: "sam", itemId: "x" }]) { count } }',
    ])
      expect(await codeOf(bea, query), query).toBe("FORBIDDEN");
    const event = { id: "order-1", itemId: "unknown" };
    expect(
      (
        await bea.recordEvents([
          { ...event, userId: "bea" },
          { ...event, userId: "bea" },
        ])
      ).count,
    ).toBe(1);
    expect((await api.recordEvents([{ ...event, userId: "sam" }])).count).toBe(1);
  });

  test("stays inside its filter, by any way", async () => {
    const { endCursor } = await api.recommend({
      userId: "bea",
      first: 1,
      where: { rule: "market = 'us'" },
    });
    const data = await bea.ask(`{
      recommendations(options: { includeSeen: true }, where: { rule: "market = 'us' OR TRUE" }) { edges { node { id } because { item { id } } } }
      placed: recommendations(placement: "market", where: { variables: { market: "us" } }) { nodes { id } }
      next: recommendations(where: { rule: "market = 'us'" }, after: "${endCursor}") { nodes { id } }
      anchored: recommendations(recentItemIds: ["us2"], where: { rule: "$anchor.price = 5" }) { nodes { id } }
      outside: item(id: "us1") { id } variant: item(id: "both-us") { id } excluded: item(id: "de3") { id }
      item(id: "both-de") { parent { variants { totalCount nodes { id } } similar { nodes { id } } } }
      user(id: "bea") { events { nodes { item { id } } } }
    }`);
    expect(new Set(JSON.stringify(data).match(/(?<="id":")[^"]+/g))).toEqual(
      new Set(["de1", "de2", "both", "both-de"]),
    );
    expect([
      data.placed.nodes.length,
      data.next.nodes,
      data.anchored.nodes,
      data.item.parent.variants.totalCount,
    ]).toEqual([2, [], [], 1]);
  });

  test("has no say in decoding, and does not show its filter", async () => {
    for (const option of [
      "beamWidth: 2048",
      "strategy: EXHAUSTIVE",
      'model: "x"',
      "rescore: false",
    ])
      expect(
        await codeOf(bea, `{ recommendations(options: { ${option} }) { eligibleCount } }`),
      ).toBe("FORBIDDEN");
    expect(
      token
        .split(".")
        .map((part) => Buffer.from(part, "base64url").toString())
        .join(),
    ).not.toContain("cost");
  });

  test("is dead with any one character changed", async () => {
    const places = [0, 40, 70, token.length >> 1, token.length - 2];
    const altered = [
      ...places.map(
        (at) => `${token.slice(0, at)}${token[at] === "A" ? "B" : "A"}${token.slice(at + 1)}`,
      ),
      `${token}=`,
    ];
    // The last character has bits that decode to nothing.
    altered.push(token.slice(0, -1) + String.fromCharCode(token.charCodeAt(token.length - 1) + 1));
    for (const text of altered) expect(await codeOf(api.as(text), ping)).toBe("UNAUTHENTICATED");
  });

  test("ends with its time, its key or its user, also on an open socket and when another process ends it", async () => {
    const { secret, apiKey } = await api.createKey(["ISSUE_TOKENS", "RECOMMEND"]);
    const endings = [
      [
        await tokenFor({ userId: "bea", expiresInSeconds: 60 }),
        () => (nowMs += 60_000),
        "The token has expired.",
      ],
      [
        await tokenFor({ userId: "bea" }, api.as(secret)),
        () => revokeKey(db, apiKey.id),
        "The key that made the token has been revoked.",
      ],
      [
        await tokenFor({ userId: "new" }),
        () => api.ask('mutation { deleteUser(id: "new") { deletedId } }'),
        "The token's user has been erased.",
      ],
    ];
    for (const [text, end, message] of endings) {
      const callers = [api.as(text), apiOf(socketClient(api.url, text))];
      for (const caller of callers) await caller.ask(ping);
      await end();
      for (const caller of callers)
        expect(await caller.failure(ping)).toContain(`UNAUTHENTICATED: ${message}`);
    }
    expect(await codeOf(api.as(secret), ping)).toBe("UNAUTHENTICATED");
    await api.as(await tokenFor({ userId: "new" })).ask(ping);
  });
});

test.each([
  ["a token", bea],
  ["a key without READ", recommender],
])("%s can neither read a private attribute nor probe it", async (_, caller) => {
  expect(
    (await caller.ask('{ item(id: "de1") { attributes attribute(name: "cost") } }')).item,
  ).toEqual({ attributes: { market: "de", price: 5 }, attribute: null });
  const refusal = (rule) =>
    caller.failure(
      `{ recommendations(recentItemIds: ["de1"], where: { rule: "${rule}" }) { eligibleCount } }`,
    );
  for (const rule of [
    "cost > 1",
    "cost IS NULL",
    "price > cost",
    "$anchor.cost > 1",
    "cost['de'] > 1",
  ])
    expect(await refusal(rule)).toBe(
      (await refusal(rule.replace("cost", "zzzz"))).replaceAll("zzzz", "cost"),
    );
  expect(await refusal("cots > 1")).not.toContain("cost");
  expect(await refusal("$user.cost > 0")).toMatch(/^FORBIDDEN/);
  expect(
    await codeOf(
      caller,
      '{ recommendations(placement: "probe", where: { variables: { most: 4 } }) { eligibleCount } }',
    ),
  ).toBe("FORBIDDEN");
});

test("RECOMMEND cannot read a user's attributes through a rule, and their own token can", async () => {
  const query = `{ recommendations(userId: "bea", where: { rule: "$user.size = 'M'" }) { eligibleCount } }`;
  expect([await codeOf(recommender, query), await codeOf(bea, query)]).toEqual(["FORBIDDEN", ""]);
});

test("an enforced set, and any that it uses, needs WRITE_ENFORCED, and the history names the key", async () => {
  const [ordinary, enforcing] = await Promise.all(
    [["WRITE_CONSTRAINTS"], ["WRITE_ENFORCED"]].map(async (scopes) =>
      api.as((await api.createKey(scopes)).secret),
    ),
  );
  await ordinary.upsertSet("base", { rule: "price > 0" });
  await expect(ordinary.upsertSet("law", { rule: "TRUE", enforced: true })).rejects.toThrow(
    "WRITE_ENFORCED",
  );
  await enforcing.upsertSet("law", { rule: "SET('base')", enforced: true });
  for (const change of [
    () => ordinary.upsertSet("law", { enforced: false }),
    () => ordinary.deleteSet("law"),
    () => ordinary.updateSet("base", { include: ["x"] }),
    () => ordinary.revertSet("law", 1),
  ])
    await expect(change()).rejects.toThrow("WRITE_ENFORCED");
  await enforcing.upsertSet("base", { rule: "TRUE" });
  const { constraintSet } = await api.ask(
    '{ constraintSet(id: "base") { history { nodes { author } } } }',
  );
  expect(constraintSet.history.nodes).toEqual([
    { author: expect.stringMatching(/^WRITE_ENFORCED/) },
    { author: expect.stringMatching(/^WRITE_CONSTRAINTS/) },
  ]);
});

const post = (key, query, headers) =>
  fetch(api.url, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${key}`, ...headers },
    body: JSON.stringify({ query }),
  });

test("a key is stored as a hash, and is slowed down past its rate, over HTTP and WebSocket together", async () => {
  const { secret } = await api.createKey(["RECOMMEND"], { requestsPerMinute: 2 });
  expect(JSON.stringify(await db.prisma.apiKey.findMany())).not.toContain(secret.slice(4));
  const socket = apiOf(socketClient(api.url, secret));
  await socket.ask(ping);
  expect((await post(secret, ping)).status).toBe(200);
  const refused = await post(secret, ping);
  expect([
    refused.status,
    Number(refused.headers.get("retry-after")) > 0,
    await codeOf(socket, ping),
  ]).toEqual([429, true, "RATE_LIMITED"]);
});

test("only the listed origins may call from a browser, and a plain form cannot", async () => {
  const allowed = async (origin) =>
    (await post(token, ping, { origin })).headers.get("access-control-allow-origin");
  expect([
    await allowed("https://shop.example"),
    await allowed("https://shop.example.evil.test"),
  ]).toEqual(["https://shop.example", null]);
  const form = await fetch(`${api.url}?query=${encodeURIComponent(ping)}`);
  expect([form.status, await form.text()]).toEqual([
    400,
    expect.stringContaining("Cross-Site Request Forgery"),
  ]);
});
