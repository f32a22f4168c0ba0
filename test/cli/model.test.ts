import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { InferenceSession, Tensor } from "onnxruntime-node";
import { expect, test } from "vitest";
import { exportGenerative } from "../../src/models/kinds/generative/export.js";
import { readExport } from "../../src/models/kinds/imported/read-export.js";
import { readModelFile } from "../../src/models/model-file.js";
import { upsertItems } from "../../src/store/catalog/items.js";
import { openDatabase } from "../../src/store/database/database.js";
import { countModels, readModelBytes, requireModel } from "../../src/store/models/models.js";
import { disableRuntimeTelemetry } from "../../src/tensor/telemetry.js";
import { exportModel, storeImportedModel } from "../../src/training/model-transfer.js";
import { casesOf, copyOf, editJson, readJson } from "../models/kinds/imported/fixtures.js";
import { atEnd } from "../support/cleanups.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

disableRuntimeTelemetry();

const data = temporaryFolder();
const model = (...args) => espalier(["model", ...args, "--data", data]);
const failure = (message) => ({ status: 1, stdout: "", stderr: `${message}\n` });
const gpt2 = copyOf("gpt2");
const codedIds = Object.keys(readJson(gpt2.codes));
editJson(gpt2.codes, (codes) => ({ gone: [0, 0, 0], ...codes }));
const importing = (offsets) =>
  model("import", gpt2.folder, "--codes", gpt2.codes, "--prefix", "2", "--token-offsets", offsets);

// One process holds the folder at a time, so the commands run before the server starts.
const stocking = await openDatabase({ folder: data });
const shop = await stockAndTrain(stocking, { items: 60, users: 30 });
await upsertItems(
  stocking,
  codedIds.map((id) => ({ id })),
);
// With no events the live counts add nothing to a score, and the network's part can be compared.
await stocking.prisma.event.deleteMany();
await stocking.close();
const folder = join(temporaryFolder(), "new");
const exported = await model("export", folder);
const imported = await importing("3,11,19");
const refused = await importing("3,11,32");
const db = await openDatabase({ folder: data });
atEnd(() => db.close());
const api = await startServer(db);
const { nodes: stored } = (await api.ask("{ models { nodes { id kind active } } }")).models;

test("an import is activated, and says which items it covers", () => {
  expect(stored[0]).toMatchObject({ kind: "IMPORTED", active: true });
  expect(imported.stdout.split("\n")).toEqual([
    `Imported and activated the model ${stored[0].id}.`,
    "It has codes for 60 of the 120 items. The rest follow them, by popularity.",
    'IDs left out, since they name no item or a variant: 1, such as "gone".',
    "",
  ]);
});

test("a refused import stores nothing", () => {
  expect(refused).toEqual(
    failure(
      'In codes.json, the item "gone" has the code 0, which is the token 32, outside the model\'s vocabulary of 32. Check that it is meant for this model.',
    ),
  );
  expect(stored).toHaveLength(2);
});

test("an imported model is served inside a live set", async () => {
  const { history, allowed, beamWidth, items } = casesOf("gpt2")[1];
  await api.upsertSet("some", { include: allowed });
  const request = {
    recentItemIds: history,
    where: { constraintSets: ["some"] },
    first: beamWidth,
    options: { strategy: "BEAM", beamWidth, includeSeen: true },
  };
  expect((await api.recommend(request)).ids).toEqual(items);
  await api.updateSet("some", { exclude: [items[0]] });
  const { ids } = await api.recommend(request);
  expect(ids).toHaveLength(beamWidth);
  expect(ids).not.toContain(items[0]);
});

test("items with no codes follow the model's own, across pages", async () => {
  await api.upsertItems([{ id: "later", title: "Added after the import" }]);
  const request = { recentItemIds: ["item-1"], first: 70 };
  const first = await api.recommend(request);
  const second = await api.recommend({ ...request, after: first.endCursor });
  const edges = [...first.edges, ...second.edges];
  expect(edges.map(({ source }) => source)).toEqual([
    ...Array(59).fill("MODEL"),
    ...Array(61).fill("POPULAR"),
  ]);
  expect(
    edges
      .slice(59)
      .map(({ node }) => node.id)
      .sort(),
  ).toEqual([...shop.ids, "later"].sort());
  const strangers = await api.recommend({ recentItemIds: ["later"], first: 2 });
  expect(strangers.edges.map(({ source }) => source)).toEqual(["POPULAR", "POPULAR"]);
  expect(await api.ask('{ item(id: "later") { semanticId } }')).toEqual({
    item: { semanticId: null },
  });
});

test("an imported model needs items of the catalog, and may be left inactive", async () => {
  const read = await readExport(gpt2);
  const strangers = { ...read, ids: read.ids.map((id) => `other ${id}`) };
  await expect(storeImportedModel(db, strangers, { activate: true })).rejects.toThrow(
    'None of the 61 IDs in the codes file, such as "other gone", names an item in the catalog.',
  );
  await storeImportedModel(db, read, { activate: false });
  expect(await countModels(db)).toBe(3);
  expect((await exportModel(db)).id).toBe(stored[0].id);
});

test("an imported model is exported as it was given", async () => {
  const { files } = await exportModel(db, stored[0].id);
  const names = ["config.json", "espalier.json", "model.onnx", "semantic-ids.json"];
  expect(Object.keys(files).sort()).toEqual(names);
  expect(readFileSync(join(gpt2.folder, "model.onnx")).equals(files["model.onnx"])).toBe(true);
  expect(readFileSync(gpt2.codes).equals(files["semantic-ids.json"])).toBe(true);
});

test("the exported graphs of a trained model give the served scores", async () => {
  expect(exported.stdout).toContain(`Wrote the model ${shop.model.id}`);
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

  for (const [rescore, scores] of [
    [true, rescored.map((score) => score / 4)],
    [false, byCodes],
  ]) {
    const options = { model: shop.model.id, rescore, strategy: "BEAM" };
    const request = {
      recentItemIds,
      options,
      where: { exclude: [...codedIds, "later"] },
      first: 60,
    };
    const { edges } = await api.recommend(request);
    expect(edges).toHaveLength(59);
    for (const { node, score } of edges) expect(score).toBeCloseTo(scores[ids.indexOf(node.id)], 3);
  }
});

test("vectors that would not fit in an ONNX file go beside it, and give the same scores", async () => {
  const { model } = readModelFile(await readModelBytes(db, await requireModel(db, shop.model.id)));
  const ids = Array.from({ length: 40_000 }, (_, row) => `"${row}"`);
  const { width, levels } = model.settings;
  const repeated = (numbers, each) =>
    numbers.constructor.from(
      { length: ids.length * each },
      (_, at) => numbers[at % numbers.length],
    );
  const vectors = {
    width,
    values: repeated(model.vectors.values, width),
    scales: repeated(model.vectors.scales, 1),
  };
  const large = { ...model, vectors, codes: repeated(model.codes, levels) };
  async function exportWith(mostInsideBytes) {
    const into = temporaryFolder();
    for (const [name, content] of Object.entries(exportGenerative(large, ids, mostInsideBytes)))
      await writeFile(join(into, name), content);
    const session = await InferenceSession.create(join(into, "rescorer.onnx"));
    const { scores } = await session.run({
      state: new Tensor(new Float32Array(width).fill(0.1), [1, width]),
      candidates: new Tensor(Int32Array.of(0, 7, 39_999), [1, 3]),
    });
    await session.release();
    expect(readJson(into, "items.json")).toEqual(ids);
    expect(Object.keys(readJson(into, "semantic-ids.json"))).toEqual(ids);
    return { scores: [...scores.data], bytes: readFileSync(join(into, "rescorer.onnx")).length };
  }
  const [inside, beside] = [await exportWith(Infinity), await exportWith(0)];
  expect(beside.scores).toEqual(inside.scores);
  expect(inside.bytes - beside.bytes).toBeCloseTo(vectors.values.length, -3);
});

test("an export overwrites nothing", async () => {
  expect(await model("export", folder)).toEqual(
    failure(`${folder} is not an empty folder. Give a new or empty one.`),
  );
});

test("an imported model cannot be trained", async () => {
  expect(await espalier(["train", "--kind", "imported", "--data", data])).toEqual(
    failure("An imported model is trained elsewhere. Run: espalier model import"),
  );
});
