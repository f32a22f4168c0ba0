// The kinds of model, their IDs and their content, through a real database and server.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { evaluate } from "../../src/training/evaluation/evaluate.js";
import { fitTokenizer, trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";
import { startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const { ids, userIds, seenBy, model } = await stockAndTrain(db, { items: 120, users: 210 });
const api = await startServer(db);
const folder = temporaryFolder();

const quick = { epochs: 1, width: 16 };
const train = (settings, kind = "generative") =>
  trainModel(db, { kind, settings: { ...quick, ...settings }, activate: false });

async function semanticId(id, { id: modelId }) {
  const query = "query ($id: ID!, $modelId: ID) { item(id: $id) { semanticId(model: $modelId) } }";
  return (await api.ask(query, { id, modelId })).item.semanticId;
}

async function describeModel({ id }) {
  const fields =
    "kind codeUse collisions lossCurve { epoch loss } validation { events model { recall } popularity { ndcg } }";
  return (await api.ask(`query ($id: ID!) { model(id: $id) { ${fields} } }`, { id })).model;
}

function fileOf(name, content) {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

async function expectExplained({ id }) {
  const { recommendations } = await api.ask(
    `query ($userId: ID, $id: ID) { recommendations(userId: $userId, options: { model: $id }, first: 5) {
      edges { source because(first: 20) { weight item { id } } } } }`,
    { userId: userIds[0], id },
  );
  const explained = recommendations.edges
    .map(({ because }) => because)
    .filter(({ length }) => length > 0);
  expect(explained.length).toBeGreaterThan(2);
  for (const because of explained) {
    const weights = because.map(({ weight }) => weight);
    expect(weights).toEqual(weights.toSorted((a, b) => b - a));
    expect(weights.reduce((a, b) => a + b)).toBeCloseTo(1, 6);
    // An event on a variant counts for its parent, whose ID starts the variant's.
    expect(
      because.filter(({ item }) => !seenBy(userIds[0]).some((seen) => seen.startsWith(item.id))),
    ).toEqual([]);
  }
}

test("a model shows its validation, its curve and its codes, and says why it recommends", async () => {
  const { validation, lossCurve, codeUse, collisions } = await describeModel(model);
  // The shop's latest events, which neither the network nor the ranker was fitted on.
  expect(validation.events).toBe(100);
  expect(lossCurve.map(({ loss }) => loss > 0)).toEqual([true, true]);
  expect([codeUse.length, codeUse[0] > 0.5, collisions < 120]).toEqual([3, true, true]);
  await expectExplained(model);
});

test("With no ranker, NOVA-BERT serves a full list, in which a new item follows its own", async () => {
  const nova = await train({}, "nova-bert");
  expect(await describeModel(nova)).toMatchObject({ kind: "NOVA_BERT", codeUse: null });
  await expectExplained(nova);
  await api.upsertItems([{ id: "newest", title: "Green tea" }]);
  const { edges } = await api.recommend({
    userId: userIds[0],
    where: { rule: "id IN $ids", variables: { ids: ["newest", seenBy(userIds[1])[0]] } },
    options: { model: nova.id, includeSeen: true, rescore: false },
  });
  expect(edges.map(({ source, node }) => [source, node.id === "newest"])).toEqual([
    ["MODEL", false],
    ["POPULAR", true],
  ]);
  expect(await semanticId(ids[0], nova)).toBeNull();
  await api.deleteItems(["newest"]);
});

test("a UniTok is reused from a file and from a model, and gives a new item the same ID in each", async () => {
  await api.upsertItems(ids.map((id, at) => ({ id, attributes: { domain: `d${at % 2}` } })));
  const { bytes, codes } = await fitTokenizer(
    db,
    { tokenizer: "unitok", tokenizerSteps: 20, codebookSize: 8, levels: 2 },
    {},
  );
  expect(codes.use).toHaveLength(3);
  const first = await train({ tokenizerFrom: fileOf("unitok", bytes) });
  const second = await train({ tokenizerFrom: first.id, seed: 2, contentWidth: 8 });
  await api.upsertItems([{ id: "unseen", title: "Wool socks", attributes: { domain: "d2" } }]);
  expect(await semanticId("unseen", first)).toHaveLength(3);
  expect(await semanticId("unseen", second)).toEqual(await semanticId("unseen", first));
  expect(
    (await api.recommend({ userId: userIds[0], options: { model: second.id, strategy: "BEAM" } }))
      .ids,
  ).toHaveLength(10);
  await api.deleteItems(["unseen"]);
});

test("an evaluation refuses a stored model's tokenizer, which has seen the held-out events", async () => {
  const models = [{ name: "leaky", kind: "generative", settings: { tokenizerFrom: model.id } }];
  await expect(evaluate(db, { models, protocol: "leave-one-out", split: "test" })).rejects.toThrow(
    `The tokenizer of ${model.id} has learned from events, which may be those that are to be predicted.`,
  );
});

test("that tokenizer is refused also where another model has borrowed it", async () => {
  const first = await train({ tokenizer: "k-means" });
  const second = await train({ tokenizerFrom: first.id });
  const models = [{ name: "leaky", kind: "generative", settings: { tokenizerFrom: second.id } }];
  await expect(evaluate(db, { models, protocol: "leave-one-out", split: "test" })).rejects.toThrow(
    `The tokenizer of ${second.id} has learned from events`,
  );
});

test.each([{ rescore: false }, { strategy: "EXHAUSTIVE" }, "unconstrained"])(
  "an evaluation refuses to leave out a source that would not be asked: %j",
  async (first) => {
    const task = { models: [], protocol: "leave-one-out", split: "test", without: ["decoder"] };
    await expect(evaluate(db, { ...task, decodings: { first } })).rejects.toThrow(
      "--without has none to leave out",
    );
  },
);

test("IDs from a file are kept, even where most items share one", async () => {
  const given = Object.fromEntries(
    ids.map((id, at) => [id, [`<a_${at % 2}>`, 7, `<c_${at % 3}>`, 0]]),
  );
  const shared = await train({ ids: fileOf("ids.json", JSON.stringify(given)) });
  expect((await describeModel(shared)).collisions).toBe(120 - 6);
  expect(await semanticId(ids[6], shared)).toEqual(await semanticId(ids[0], shared));
  const page = await api.recommend({
    userId: userIds[0],
    first: 50,
    options: { model: shared.id, strategy: "BEAM" },
  });
  expect(new Set(page.ids).size).toBe(50);
});

test.each([
  [
    () => ({ ids: fileOf("few.json", JSON.stringify({ [ids[0]]: [1] })) }),
    /few\.json has no codes for 119 of the 120 items, such as ".+"\. Add them/,
  ],
  [() => ({ ids: join(folder, "none.json") }), /^Cannot read .*none\.json \(ENOENT\)/],
  [
    () => ({ tokenizerFrom: fileOf("text", "Not a tokenizer") }),
    /text holds no tokenizer\. Name a generative model/,
  ],
  [
    () => ({ tokenizer: "unitok", domain: "brnd" }),
    /^No item has the text attribute "brnd"\. Did you mean "brand"\?/,
  ],
  [
    () => ({ tokenizer: "rq-vae", tokenizerFrom: model.id }),
    /^The settings "tokenizer" and "tokenizerFrom" both say where IDs come from/,
  ],
  [() => ({ content: "supplied" }), /^No item has a vector\./],
  [
    () => ({ content: "encoder", encoder: folder }),
    /^Cannot read .*model\.onnx \(ENOENT\)\. The setting "encoder" takes/,
  ],
])("training is refused with what to do: %#", async (settings, message) => {
  await expect(train(settings())).rejects.toThrow(message);
});

test("the shop's own vectors place its items, and ones of mixed lengths are refused", async () => {
  const vectorAt = (at) => [Math.cos(at), Math.sin(at), 1e-60];
  await api.upsertItems(ids.map((id, at) => ({ id, vector: at === 1 ? [1, 2] : vectorAt(at) })));
  await expect(train({ content: "supplied" })).rejects.toThrow(
    `The item "${ids[1]}" has a vector of 2 numbers, and "${ids[0]}" has 3.`,
  );
  await api.upsertItems([{ id: ids[1], vector: null }]);
  const supplied = await train({ content: "supplied", coOccurrenceWeight: 0 });

  await api.upsertItems([{ id: "twin", title: "Unlike it in words", vector: vectorAt(5) }]);
  expect((await semanticId("twin", supplied))[0]).toBe((await semanticId(ids[5], supplied))[0]);
  await api.upsertItems([{ id: "twin", vector: vectorAt(8) }]);
  expect((await semanticId("twin", supplied))[0]).toBe((await semanticId(ids[8], supplied))[0]);
  expect((await semanticId(ids[8], supplied))[0]).not.toBe((await semanticId(ids[5], supplied))[0]);
  expect((await api.upsertItems([{ id: "twin", vector: [] }])).userErrors).toMatchObject([
    { path: ["items", "0", "vector"] },
  ]);
});
