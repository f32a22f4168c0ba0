import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startTestServer } from "espalier/testing";
import { expect, test } from "vitest";
import { atEnd } from "../../support/cleanups.js";
import { espalier, onDatabase } from "../../support/cli.js";
import { temporaryDatabase, temporaryFolder } from "../../support/database.js";
import { startServer } from "../../support/server.js";

const db = await temporaryDatabase();
const staging = await startServer(db);
const folder = temporaryFolder();
const onStaging = (...args) => espalier(args, onDatabase(db));
const items = [
  { id: "007", title: "=HYPERLINK(1)", attributes: { price: -1, cost: 1 } },
  { id: "b", title: 'Mug, "large"', attributes: { price: 20 } },
  { id: "c", attributes: { price: 30 } },
];
await staging.upsertItems(items);
await staging.upsertSet("z-base", {
  rule: "price < 25 AND createdAt > NOW - 7d",
  include: ["007"],
  enforced: true,
});
await staging.upsertSet("a-top", { rule: "SET('z-base')", description: "On top" });
await staging.upsertPlacement("mail", {
  where: { constraintSets: ["a-top"] },
  pins: [{ itemId: "b", position: 1, from: "2020-01-01T00:00:00Z" }],
});
await staging.ask(`mutation { setAttributePrivacy(name: "cost", private: true) { catalogVersion }
  setEventType(name: "view", input: { hides: false }) { eventType { name } } }`);
const { stdout: config } = await onStaging("config", "export");

test("a test server runs the exported configuration on its own fixtures and clock, and is gone afterwards", async () => {
  let now = new Date("2031-01-01");
  const server = await startTestServer({
    items,
    events: [{ userId: "bea", itemId: "b" }],
    config,
    clock: () => now,
    train: { settings: { epochs: 1 } },
  });
  atEnd(server.stop);
  const list = async () =>
    (
      await server.request(
        '{ recommendations(userId: "bea", placement: "mail") { edges { source node { id } } } }',
      )
    ).recommendations.edges.map(({ source, node }) => `${node.id} ${source}`);
  expect(await list()).toEqual(["b PINNED", "007 MODEL"]);
  now = new Date("2031-01-09");
  expect(await list()).toEqual(["007 MODEL"]);
  expect(await server.request("{ config }")).toEqual(await staging.ask("{ config }"));
  await server.stop();
  await expect(fetch(server.url)).rejects.toThrow();
  await expect(startTestServer({ items: [{ id: "" }] })).rejects.toThrow(
    "items.0.id: The ID is empty.",
  );
});

test("a test server ignores the models that a configuration names", async () => {
  const options = { model: "generative-of-another-shop" };
  const home = { options, arms: [{ name: "a", weight: 1, options }] };
  const server = await startTestServer({ items, config: { placements: { home } } });
  atEnd(server.stop);
  expect(await server.request('{ recommendations(placement: "home") { eligibleCount } }')).toEqual({
    recommendations: { eligibleCount: 3 },
  });
});

test("config apply changes all or nothing, tells what, and prunes only when asked", async () => {
  const production = await startTestServer({ items, config: { constraintSets: { old: {} } } });
  atEnd(production.stop);
  const file = join(folder, "shop.yaml");
  const apply = (text, ...flags) => {
    writeFileSync(file, text);
    return espalier(["config", "apply", file, "--url", production.url, ...flags], {
      env: { ESPALIER_ADMIN_KEY: production.adminKey },
    });
  };
  const before = await production.request("{ config }");
  expect((await apply(config.replace("- a-top", "- a-tip"))).stderr).toBe(
    `${file}, at placements.mail.where.constraintSets.0: There is no constraint set "a-tip".\nNothing was changed.\n`,
  );
  expect((await apply(config, "--dry-run", "--prune")).stdout).toContain(
    "added set z-base\nadded set a-top\nadded placement mail\n",
  );
  expect(await production.request("{ config }")).toEqual(before);
  expect((await apply(config.replace('"007"', "007"))).status).toBe(0);
  expect((await apply(config, "--prune")).stdout).toBe("deleted set old\nApplied.\n");
  expect(await production.request("{ config }")).toEqual(await staging.ask("{ config }"));
});

test("recommend writes a placement's lists, in which text that starts with = stays text", async () => {
  const [users, file] = [join(folder, "users.csv"), join(folder, "lists.csv")];
  writeFileSync(users, "Customer ID;Name\n@bea;Bea\ngone;Gil\n");
  await staging.ask('mutation { deleteUser(id: "gone") { deletedId } }');
  expect(
    (
      await onStaging(
        "recommend",
        file,
        "--placement",
        "mail",
        "--users",
        users,
        "--attribute",
        "price",
      )
    ).stdout,
  ).toBe(`Wrote the lists of 1 user to ${file}.\nLeft out 1 erased user.\n`);
  expect(readFileSync(file, "utf8").replace(/[\w-]{36}/g, "ID")).toBe(
    `user_id,rank,item_id,title,source,arm,request_id,price\n'@bea,1,b,"Mug, ""large""",PINNED,,ID,20\n'@bea,2,007,'=HYPERLINK(1),POPULAR,,ID,-1\n`,
  );
});

test("a key from the command line works at once, until it is revoked there", async () => {
  const { stdout, stderr } = await onStaging(
    "key",
    "create",
    "storefront",
    "--scopes",
    "recommend",
  );
  const caller = staging.as(stdout.trim());
  expect((await caller.ask("{ viewer { name scopes } }")).viewer).toEqual({
    name: "storefront",
    scopes: ["RECOMMEND"],
  });
  await onStaging("key", "revoke", /key-\w+/.exec(stderr)[0]);
  expect(await caller.failure("{ viewer { name } }")).toMatch(/^UNAUTHENTICATED/);
});
