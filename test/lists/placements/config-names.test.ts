// Names that mean something to JavaScript, YAML or the config's own format are names like any other.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startTestServer } from "espalier/testing";
import { expect, test } from "vitest";
import { atEnd } from "../../support/cleanups.js";
import { espalier, onDatabase } from "../../support/cli.js";
import { temporaryDatabase, temporaryFolder } from "../../support/database.js";
import { adminKey, startServer } from "../../support/server.js";

const names = [
  ...["__proto__", "constructor", "toString", "toJSON", "$type", "variables", "options", "input"],
  ...["7", "007", "1.50", "1e3", "0x1F", "-0", "null", "~", "yes", "true", "<<", "2026-01-31"],
];
const byName = (entryOf) => Object.fromEntries(names.map((name) => [name, entryOf(name)]));
const items = [{ id: "mug", attributes: { price: 5 } }];
const folder = temporaryFolder();

const db = await temporaryDatabase();
const staging = await startServer(db);
await staging.upsertItems(items);
const variables = { ...byName(() => 5), $type: "Raw", value: null };
for (const name of names) {
  await staging.upsertSet(name, { description: name, rule: "TRUE", include: [name] });
  await staging.upsertPlacement(name, {
    where: { constraintSets: [name], rule: "price = $__proto__", variables },
    arms: [{ name, weight: 1 }],
  });
  await staging.mutate("setEventType", {
    name: ["String!", name],
    input: ["EventTypeInput!", { weight: 2 }],
  });
  await staging.mutate("setAttributePrivacy", {
    name: ["String!", name],
    private: ["Boolean!", true],
  });
}
const { config } = await staging.ask("{ config }");
/** Unlike toEqual, it is not misled by a key named constructor or __proto__. */
const textOf = (value) =>
  JSON.stringify(value, (_, inner) =>
    inner && typeof inner === "object" && !Array.isArray(inner)
      ? Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1))
      : inner,
  );

function apply(text, { url, adminKey: key = adminKey }, ...flags) {
  const file = join(folder, "shop.yaml");
  writeFileSync(file, text);
  return espalier(["config", "apply", file, "--url", url, ...flags], {
    env: { ESPALIER_ADMIN_KEY: key },
  });
}

async function testServer(options) {
  const server = await startTestServer({ items, ...options });
  atEnd(server.stop);
  return server;
}

test("the config query has them all", async () => {
  expect(textOf(config.constraintSets)).toBe(
    textOf(byName((name) => ({ description: name, rule: "TRUE", include: [name] }))),
  );
  expect(textOf(config.placements)).toBe(
    textOf(
      byName((name) => ({
        where: { constraintSets: [name], rule: "price = $__proto__", variables },
        arms: [{ name, weight: 1 }],
      })),
    ),
  );
  expect(Object.keys(config.eventTypes)).toHaveLength(names.length);
  expect(config.privateAttributes).toEqual(names.toSorted());
  expect((await staging.recommend({ placement: "__proto__" })).ids).toEqual(["mug"]);
});

test("they come through YAML and JSON to another shop, and pruning keeps them", async () => {
  const { stdout: yaml } = await espalier(["config", "export"], onDatabase(db));
  const production = await testServer();
  expect((await apply(yaml, production)).stderr).toBe("");
  expect(textOf((await production.request("{ config }")).config)).toBe(textOf(config));
  for (const text of [yaml, JSON.stringify(config)])
    expect((await apply(text, staging, "--prune")).stdout).toBe("Nothing differs.\n");
  await apply("{}", production, "--prune");
  expect(await production.request("{ config }")).toEqual({
    config: {
      format: 1,
      constraintSets: {},
      placements: {},
      eventTypes: {},
      privateAttributes: [],
    },
  });
});

test("a test server takes them", async () => {
  const server = await testServer({ config });
  expect(textOf((await server.request("{ config }")).config)).toBe(textOf(config));
});

test("a name that is written without quotes is read as it is written", async () => {
  const server = await testServer({
    config: `
constraintSets:
  1.50: { include: [1e3, 0x1F, 1.50, true, null, ~] }
  null: { include: null }
  variables: { description: null }
placements:
  ~:
    where: { constraintSets: [1.50, null], variables: { name: 1.50, include: [true], id: 007 } }
    pins: [{ itemId: 1e3, position: 1 }]
    arms: [{ name: null, weight: 0.50 }, { name: true, weight: 1 }]
privateAttributes: [2026]`,
  });
  expect((await server.request("{ config }")).config).toEqual({
    format: 1,
    constraintSets: {
      "1.50": { include: ["0x1F", "1.50", "1e3", "null", "true", "~"] },
      null: {},
      variables: {},
    },
    placements: {
      "~": {
        where: {
          constraintSets: ["1.50", "null"],
          variables: { name: 1.5, include: [true], id: "007" },
        },
        pins: [{ itemId: "1e3", position: 1 }],
        arms: [
          { name: "null", weight: 0.5 },
          { name: "true", weight: 1 },
        ],
      },
    },
    eventTypes: {},
    privateAttributes: ["2026"],
  });
});
