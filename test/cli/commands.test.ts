import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readChanges } from "../../src/store/catalog/changes.js";
import { openDatabase } from "../../src/store/database/database.js";
import { countModels } from "../../src/store/models/models.js";
import { espalier, startEspalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { stockAndTrain } from "../support/shop.js";

const data = temporaryFolder();
const failure = (message) => ({ status: 1, stdout: "", stderr: `${message}\n` });

async function storedModels() {
  const db = await openDatabase({ folder: data });
  const models = { count: await countModels(db), active: (await readChanges(db, 0)).activeModelId };
  await db.close();
  return models;
}

test("training with no events says what to import", async () => {
  expect(await espalier(["train", "--data", data])).toEqual(
    failure("There are no events to learn from. Run: espalier import events FILE"),
  );
});

test("training in a folder that does not exist does not make it", async () => {
  const folder = join(data, "typo");
  expect((await espalier(["train", "--data", folder])).stderr).toContain(
    `the data folder ${folder} does not exist`,
  );
  expect(existsSync(folder)).toBe(false);
});

test("a second server is refused the folder that one holds", async () => {
  const db = await openDatabase({ folder: data });
  await stockAndTrain(db, { items: 600, users: 600 });
  const second = await espalier(["serve", "--port", "0", "--data", data]).finally(() => db.close());
  expect(second).toEqual(
    failure(
      `Another Espalier process is using the data folder ${data}. Stop it first, or choose another folder with --data.`,
    ),
  );
});

test("Ctrl-C during training leaves the previous model active", async () => {
  const before = await storedModels();
  const training = startEspalier(["train", "--data", data, "--set", "epochs=500"]);
  await training.printed(/Training /);
  training.child.kill("SIGINT");
  expect(await training.finished).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(
      /\nThe training was interrupted. The active model is as it was.\n$/,
    ),
  });
  expect(await storedModels()).toEqual({ count: 1, active: before.active });
});

test("--no-activate stores a model and leaves the active one", async () => {
  const before = await storedModels();
  const result = await espalier(["train", "--data", data, "--set", "epochs=1", "--no-activate"]);
  expect(result).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Trained the model generative-/),
  });
  expect(await storedModels()).toEqual({ count: 2, active: before.active });
});

test("evaluate finds the demo shop's tastes, and stores nothing", async () => {
  const before = await storedModels();
  const { stdout } = await espalier([
    "evaluate",
    "--data",
    data,
    "--set",
    "epochs=3",
    "--sample",
    "500",
    "--json",
  ]);
  const [{ cases, results }] = JSON.parse(stdout).scopes;
  expect([cases, ...results.map(({ name }) => name)]).toEqual([
    500,
    ...["beam", "beam, no rescoring", "exhaustive", "unconstrained"].map(
      (how) => `generative: ${how}`,
    ),
    ...["popularity", "BM25 on the last title", "EASE", "transitions"],
  ]);
  const popularity = results[4];
  for (const { recall, fill, invalid } of results.slice(0, 3)) {
    expect(recall[10].mean).toBeGreaterThan(3 * popularity.recall[10].mean);
    expect([fill, invalid]).toEqual([expect.closeTo(1, 9), 0]);
  }
  expect(await storedModels()).toEqual(before);
});

test("evaluate measures inside slices and without a source, and says where the hits came from", async () => {
  const args = "--set epochs=2 --sample 200 --decoding strategy=BEAM --protocol leave-two-out";
  const more = "--slices tenth,rare --without decoder --json";
  const { stdout } = await espalier(["evaluate", "--data", data, ...`${args} ${more}`.split(" ")]);
  const { scopes } = JSON.parse(stdout);
  expect(scopes.map(({ slice }) => slice)).toEqual([undefined, "tenth", "rare"]);
  for (const { results } of scopes) {
    const [whole, without] = results;
    expect(without.name).toBe("generative: strategy=BEAM, without decoder");
    expect([whole.hitShares.decoder > 0.3, without.hitShares.decoder]).toEqual([true, undefined]);
    expect(Object.values(without.hitShares).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
    expect(results.map(({ invalid }) => invalid)).toEqual(results.map(() => 0));
    expect(whole.fill).toBeCloseTo(1, 9);
  }
  const [all, tenth] = scopes.map(({ results }) => results[0].recall[10].mean);
  expect(tenth).toBeGreaterThan(all);
  expect((await espalier(["evaluate", "--without", "decodr"])).stderr).toMatch(
    '"decodr" is not one of: decoder, model,',
  );
});

test("evaluate compares models on new items, in one table", async () => {
  const args = [
    "--protocol",
    "new-items",
    "--set",
    "epochs=1",
    "--compare",
    "kind=nova-bert epochs=1 width=16",
    "--decoding",
    "strategy=AUTO",
    "--decoding",
    "unconstrained",
  ];
  const { stdout } = await espalier(["evaluate", "--data", data, ...args]);
  const fillOf = (name) =>
    stdout
      .split("\n")
      .find((line) => line.startsWith(name))
      .split(/ {2,}/)[5];
  expect(stdout).toMatch(/^new-items, test split: \d+ events to predict, among \d\d items\./);
  // NOVA-BERT cannot score an item that had no events, but its ranker can.
  expect(["generative: strategy=AUTO", "nova-bert epochs=1 width=16"].map(fillOf)).toEqual([
    "1.000",
    "1.000",
  ]);
  expect(Number(fillOf("generative: unconstrained"))).toBeLessThan(0.5);
});

test("a port in use is refused before the data folder is made", async () => {
  const other = createServer().listen(0, "127.0.0.1");
  await once(other, "listening");
  const { port } = other.address();
  const folder = join(temporaryFolder(), "new");
  expect(await espalier(["serve", "--port", `${port}`, "--data", folder])).toEqual(
    failure(
      `Port ${port} on 127.0.0.1 is in use. Stop what is using it, or choose another with --port.`,
    ),
  );
  other.close();
  expect(existsSync(folder)).toBe(false);
});

test.each([
  [{ OTEL_TRACES_EXPORTER: "jaeger" }, 'OTEL_TRACES_EXPORTER has "jaeger".'],
  [{ ESPALIER_ITEM_TYPE: "String" }, 'ESPALIER_ITEM_TYPE is "String"'],
  [{ ESPALIER_USER_TYPE: "link__Import" }, 'ESPALIER_USER_TYPE "link__Import"'],
])("a server with a model and the setting %j ends, and says why", async (env, message) => {
  const { status, stderr } = await espalier(["serve", "--port", "0", "--data", data], { env });
  expect([status, stderr]).toEqual([1, expect.stringContaining(message)]);
});

test.each([
  [
    ["train", "--kind", "generativ"],
    {},
    'There is no kind of model "generativ". Did you mean "generative"?',
  ],
  [["train", "--set", "epoch=3"], {}, '"epoch". Did you mean "epochs"?'],
  [["train", "--set", "epochs"], {}, "Write it as name=value, as in seed=7."],
  [["evaluate", "--decoding", "beam=3"], {}, '--decoding has no setting "beam".'],
  [["evaluate", "--compare", "nova-bert"], {}, '--compare "nova-bert": write name=value'],
  [["serve", "--port", "http"], {}, "Give a whole number from 0 to 65535."],
  [
    ["serve"],
    { ESPALIER_MAX_FIRST: "many" },
    'ESPALIER_MAX_FIRST is "many". Set it to a whole number above 0.',
  ],
  [
    ["train", "--data", "x"],
    { DATABASE_URL: "postgresql:///x" },
    "DATABASE_URL and --data each name a database.",
  ],
])("%j with %j fails in one line", async (args, env, message) => {
  const { status, stderr } = await espalier(args, { env, cwd: temporaryFolder() });
  expect([status, stderr.trim().split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
});
