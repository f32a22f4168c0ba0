// A shop's first day through the real command, with each client and on each database.

import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { atEnd } from "../support/cleanups.js";
import { espalier, startEspalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { needPostgres, startPostgres } from "../support/postgres.js";
import { apiOf, clients } from "../support/server.js";

const shop = generateShop({ items: 80, users: 40 });
const userId = shop.users[0].id;
const history = shop.events.filter((event) => event.userId === userId);
const unseen = shop.items
  .map(({ id }) => id)
  .filter((id) => !history.some(({ itemId }) => itemId === id));

async function serve(env) {
  const process = startEspalier(["serve", "--port", "0"], { env });
  atEnd(() => process.child.kill("SIGKILL"));
  const [, url] = await process.printed(/Serving GraphQL at (\S+)/);
  return { ...process, url };
}

test.for([
  ["the embedded database", "Apollo Client"],
  ["PostgreSQL", "graphql-request"],
])(
  "on %s, %s loads a shop, gets lists inside a set, and loses nothing in a restart",
  async ([storage, client], context) => {
    if (storage === "PostgreSQL") needPostgres(context);
    const env =
      storage === "PostgreSQL"
        ? { DATABASE_URL: startPostgres() }
        : { ESPALIER_DATA: temporaryFolder() };

    let server = await serve(env);
    const [, key] = await server.printed(/Admin key: (\S+)/);
    let api = apiOf(clients[client](server.url, key));
    expect(await api.upsertItems(shop.items)).toMatchObject({ count: 80, userErrors: [] });
    expect(await api.upsertUsers(shop.users)).toMatchObject({ count: 40, userErrors: [] });
    expect(await api.recordEvents(shop.events)).toMatchObject({ count: shop.events.length });
    await api.upsertSet("window", { include: [history[0].itemId, ...unseen.slice(0, 12)] });
    const request = {
      userId,
      where: { constraintSets: ["window"] },
      options: { strategy: "BEAM" },
      first: 5,
    };
    expect(await api.recommend(request)).toMatchObject({
      model: null,
      edges: Array(5).fill({ source: expect.stringMatching(/^(COUNTS|POPULAR)$/) }),
    });
    server.child.kill("SIGTERM");
    expect(await server.finished).toMatchObject({
      status: 0,
      stderr: expect.stringMatching(/^Device: .*\n$/),
    });

    expect(await espalier(["train", "--set", "epochs=1"], { env })).toMatchObject({ status: 0 });
    server = await serve(env);
    api = apiOf(clients[client](server.url, key));
    const first = await api.recommend(request);
    expect(first).toMatchObject({
      eligibleCount: 12,
      hasNextPage: true,
      edges: Array(5).fill({ source: "MODEL" }),
    });
    await api.updateSet("window", { exclude: [first.ids[0]] });
    const narrowed = await api.recommend(request);
    expect(narrowed.ids.slice(0, 4)).toEqual(first.ids.slice(1));
    // A deleted item leaves the live counts too, so the others' scores move a little.
    await api.deleteItems([first.ids[1]]);
    const before = await api.recommend(request);
    expect(before.eligibleCount).toBe(10);
    expect(before.ids).toHaveLength(5);
    expect(before.ids.filter((id) => first.ids.slice(0, 2).includes(id))).toEqual([]);
    server.child.kill("SIGKILL");
    expect((await server.finished).stdout).not.toContain("Admin key");

    server = await serve(env);
    api = apiOf(clients[client](server.url, key));
    expect(await api.recommend(request)).toEqual({ ...before, requestId: expect.any(String) });
    const rest = await api.recommend({ ...request, first: 50, after: first.endCursor });
    expect([...first.ids, ...rest.ids].sort()).toEqual(unseen.slice(0, 12).sort());
    const stored = await api.ask(`{
    items { totalCount }
    user(id: "${userId}") { id attributes events { nodes { itemId occurredAt } } }
    models { nodes { id kind active } }
  }`);
    expect(stored).toMatchObject({
      items: { totalCount: 79 },
      user: {
        attributes: shop.users[0].attributes,
        events: {
          nodes: history
            .toReversed()
            .map(({ itemId, occurredAt }) => ({ itemId, occurredAt: occurredAt.toISOString() })),
        },
      },
      models: { nodes: [{ id: first.model.id, kind: "GENERATIVE", active: true }] },
    });
    server.child.kill("SIGTERM");
    await server.finished;
  },
);
