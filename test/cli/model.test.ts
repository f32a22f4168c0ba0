import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { beforeAll, expect, test } from "vitest";
import { openDatabase } from "../../src/catalog/database.js";
import { upsertItems } from "../../src/catalog/items.js";
import { countModels } from "../../src/catalog/models.js";
import { disableRuntimeTelemetry } from "../../src/tensor/telemetry.js";
import { casesOf, copyOf, editJson, readJson, sourceOf } from "../models/imported/fixtures.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

disableRuntimeTelemetry();

const data = temporaryFolder();
const model = (...args) => espalier(["model", ...args, "--data", data]);
const failure = (message) => ({ status: 1, stdout: "", stderr: `${message}\n` });
const [t5, gpt2] = [sourceOf("t5"), sourceOf("gpt2")];
const codedIds = Object.keys(readJson(t5.codes));
let shop = null;

async function served(use) {
  const db = await openDatabase({ folder: data });
  const api = await startServer(db);
  try {
    await use(api, db);
  } finally {
    await api.close();
    await db.close();
  }
}

beforeAll(async () => {
  const db = await openDatabase({ folder: data });
  shop = await stockAndTrain(db, { items: 60, users: 30 });
  await upsertItems(
    db,
    codedIds.map((id) => ({ id })),
  );
  await db.close();
});

test("the exported graphs of a trained model give the served scores", async () => {
  const folder = join(temporaryFolder(), "new");
  expect((await model("export", folder)).stdout).toContain(`Wrote the model ${shop.model.id}`);
  const ints = (values, shape) => new Tensor("int32", Int32Array.from(values), shape);
  const run = async (name, feeds) => {
    const session = await InferenceSession.create(join(folder, name));
    const outputs = await session.run(feeds);
    await session.release();
    return outputs;
  };
  const [ids, codes] = [readJson(folder, "items.json"), readJson(folder, "semantic-ids.json")];
  const { historyLength } = readJson(folder, "espalier.json").settings;
  const recentItemIds = [shop.ids[3]];
  const rows = Array(historyLength).fill(0).with(0, ids.indexOf(recentItemIds[0]));
  const { state } = await run("encoder.onnx", {
    history: ints(rows, [1, historyLength]),
    lengths: ints([1], [1]),
  });
  const candidates = ints(ids.keys(), [1, ids.length]);
  const rescored = (await run("rescorer.onnx", { state, candidates })).scores.data;
  const byCodes = ids.map(() => 0);
  const feeds = { state };
  for (const level of [0, 1, 2]) {
    const { data: logProbs, dims } = (await run(`level${level}.onnx`, feeds)).logProbs;
    const own = ids.map((id) => codes[id][level]);
    for (const [row, code] of own.entries()) {
      byCodes[row] += logProbs[(level === 0 ? 0 : row) * dims[2] + code];
    }
    feeds[`code${level}`] = ints(own, [1, ids.length]);
  }

  await served(async (api) => {
    for (const [rescore, scores] of [
      [true, rescored],
      [false, byCodes],
    ]) {
      const options = { rescore, strategy: "BEAM" };
      const request = { recentItemIds, options, where: { exclude: codedIds }, first: 60 };
      const { edges } = await api.recommend(request);
      expect(edges).toHaveLength(59);
      for (const { node, score } of edges)
        expect(score).toBeCloseTo(scores[ids.indexOf(node.id)], 3);
    }
  });
  expect(await model("export", folder)).toEqual(
    failure(`${folder} is not an empty folder. Give a new or empty one.`),
  );
});

test("imported models are served inside a set, and a refused one changes nothing", async () => {
  const extra = copyOf("t5");
  editJson(extra.codes, (codes) => ({ ...codes, gone: codes["item-0"] }));
  const first = await model("import", extra.folder, "--codes", extra.codes);
  const [, t5Id] = /^Imported and activated the model (\S+)\.\n/.exec(first.stdout);
  expect(first.stdout).toContain("codes for 60 of the 120 items.");
  expect(first.stdout).toContain('name no item or a variant: 1, such as "gone".');

  const args = ["import", gpt2.folder, "--codes", gpt2.codes, "--prefix", "2", "--token-offsets"];
  const second = await model(...args, "3,11,19", "--no-activate");
  const [, gpt2Id] = /^Imported the model (\S+)\. /.exec(second.stdout);
  expect(await model(...args, "3,11,32")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("outside the model's vocabulary of 32"),
  });
  editJson(extra.codes, () => ({ gone: [1] }));
  expect(
    await model("import", gpt2.folder, "--codes", extra.codes, "--token-offsets", "0"),
  ).toEqual(
    failure(
      'None of the 1 IDs in the codes file, such as "gone", names an item in the catalog. Check the IDs, or run: espalier import items FILE',
    ),
  );

  await served(async (api, db) => {
    expect(await countModels(db)).toBe(3);
    expect(await api.ask(`{ model(id: "${t5Id}") { kind active } }`)).toEqual({
      model: { kind: "IMPORTED", active: true },
    });
    for (const [name, id] of [["t5"], ["gpt2", gpt2Id]]) {
      const { history, allowed, beamWidth, items } = casesOf(name)[1];
      await api.upsertSet(name, {});
      await api.updateSet(name, { include: allowed });
      const request = {
        recentItemIds: history,
        where: { constraintSets: [name] },
        first: beamWidth,
        options: { model: id, strategy: "BEAM", beamWidth, includeSeen: true },
      };
      expect((await api.recommend(request)).ids).toEqual(items);
      await api.updateSet(name, { exclude: [items[0]] });
      const { ids } = await api.recommend(request);
      expect(ids).toHaveLength(beamWidth);
      expect(ids).not.toContain(items[0]);
    }
  });

  const folder = temporaryFolder();
  await model("export", "--model", gpt2Id, folder);
  const names = ["config.json", "espalier.json", "model.onnx", "semantic-ids.json"];
  expect(readdirSync(folder).sort()).toEqual(names);
  const bytesIn = (own) => readFileSync(join(own, "model.onnx"));
  expect(bytesIn(folder).equals(bytesIn(gpt2.folder))).toBe(true);
  expect(readJson(folder, "semantic-ids.json")).toEqual(readJson(gpt2.codes));
});

test("an imported model cannot be trained", async () => {
  expect(await espalier(["train", "--kind", "imported", "--data", data])).toEqual(
    failure("An imported model is trained elsewhere. Run: espalier model import"),
  );
});
