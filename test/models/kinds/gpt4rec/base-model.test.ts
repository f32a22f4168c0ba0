import { cpSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { readBaseModel } from "../../../../src/models/kinds/gpt4rec/base-model.js";
import { Network } from "../../../../src/models/kinds/gpt4rec/network.js";
import { Batch, batchLoss } from "../../../../src/models/kinds/gpt4rec/objective.js";
import {
  requestTokens,
  trainingTokens,
  wordingOf,
} from "../../../../src/models/kinds/gpt4rec/prompt.js";
import { QueryWriter } from "../../../../src/models/kinds/gpt4rec/query-writer.js";
import {
  parseGpt4RecSettings,
  resolveSettings,
} from "../../../../src/models/kinds/gpt4rec/settings.js";
import { buildTitleTrie } from "../../../../src/models/kinds/gpt4rec/title-trie.js";
import { titleCoder } from "../../../../src/models/kinds/gpt4rec/vocabulary.js";
import { modelKind } from "../../../../src/models/kinds.js";
import { Graph } from "../../../../src/tensor/graph.js";
import { MASKED } from "../../../../src/tensor/layers.js";
import { indicesBelow } from "../../../../src/tensor/matrix.js";
import { withSession } from "../../../../src/tensor/session.js";
import { fixedWeights } from "../../../../src/tensor/weights.js";
import { trainKind } from "../../../../src/training/kinds.js";
import { temporaryFolder } from "../../../support/database.js";
import { historiesOf } from "../../../support/histories.js";

const fixtures = fileURLToPath(new URL("fixtures", import.meta.url));
const tiny = join(fixtures, "gpt2");
const short = { historyLength: 2, titleLength: 16, prompt: false, knownTitles: false };
const read = (base, more) =>
  readBaseModel(resolveSettings(parseGpt4RecSettings({ base, ...short, ...more }), 1));

const readDistilled = (context, more) =>
  read("distilbert/distilgpt2", more).catch((error) =>
    process.env.CI || !error.message.startsWith("Cannot download")
      ? Promise.reject(error)
      : context.skip(error.message),
  );

async function expectReferenceLogits({ settings, weights, vocabulary }, file, digits) {
  const { titles, tokens, sampled, logits } = JSON.parse(readFileSync(join(fixtures, file)));
  const { encode, separator } = titleCoder(vocabulary, settings.titleLength);
  expect(titles.flatMap((title) => [separator, ...encode(title)])).toEqual(tokens);

  const [graph, { length }] = [new Graph(), tokens];
  const network = new Network(fixedWeights(graph, weights), settings);
  const mask = new Float32Array(length ** 2).map((_, at) =>
    at % length > at / length ? MASKED : 0,
  );
  const oneTitle = graph.constant(new Int32Array(length), [1, length]);
  const { states } = network.read({
    tokens: graph.constant(Int32Array.from(tokens), [1, length]),
    positions: graph.constant(indicesBelow(length), [1, length]),
    titles: oneTitle,
    keyTitles: oneTitle,
    mask: graph.constant(mask, [1, 1, length, length]),
  });
  const outputs = {
    logits: network.logits(states, graph.constant(indicesBelow(length), [length])),
  };
  const { data } = (await withSession(outputs, {}, (session) => session.run({}))).logits;
  expect(
    tokens.map((_, at) => sampled.map((token) => data[at * settings.vocabularySize + token])),
  ).toEqual(logits.map((row) => row.map((logit) => expect.closeTo(logit, digits))));
}

test("a GPT-2 from a folder gives the reference implementation's tokens and logits", async () => {
  await expectReferenceLogits(await read(tiny), "gpt2.json", 4);
});

test("so does distilgpt2, by its hub name", async (context) => {
  await expectReferenceLogits(await readDistilled(context), "distilgpt2.json", 2);
}, 300_000);

test("fine-tuning lowers the loss on held-out titles, and the model then writes the next one", async () => {
  const contents = ["ab", "cd", "ef"].map((title) => ({
    title,
    description: null,
    attributes: {},
  }));
  const histories = historiesOf(
    Array.from({ length: 600 }, (_, user) => [0, 1, 2].map((at) => (user + at) % 3)),
  );
  const kind = modelKind("gpt4rec");
  const settings = {
    base: tiny,
    prompt: false,
    ranker: false,
    historyLength: 2,
    titleLength: 2,
    learningRate: 0.05,
    weightDecay: 0,
    dropout: 0,
    epochs: 32,
    patience: 32,
  };
  const model = await trainKind("gpt4rec", { contents, histories }, settings, {
    report() {},
    checkCanceled() {},
  });
  expect(model.report.titleLoss.after).toBeLessThan(model.report.titleLoss.before / 2);
  const served = await kind.load({ model, itemNumbers: indicesBelow(3) });
  const [{ entries }] = await served.recommend({ items: new Set([0, 1, 2]) }, { count: 1 }, [
    { history: [0, 1], masked: [] },
  ]);
  await served.release();
  expect(entries).toEqual([{ item: 2, query: "ef", score: 1 }]);
});

test("with the paper's prompt, training and writing agree on each title's probability", async (context) => {
  const given = { prompt: true, knownTitles: true, historyLength: 3, titleLength: 6 };
  const base = await readDistilled(context, given);
  const titles = ["Red Tea Pot", "Red Tea Cup", "Red Mug", "Green Tea"];
  const coder = titleCoder(base.vocabulary, 6);
  const [coded, wording] = [titles.map(coder.encode), wordingOf(base.settings, coder)];
  const model = {
    ...base,
    trie: buildTitleTrie(coded, Int32Array.of(3, 1, 0, 2), coder.separator),
  };
  const prompt = requestTokens(base.settings, wording, [coded[2]]);
  expect(coder.decode(prompt.map(({ token }) => token))).toBe(
    "Previously, the customer has bought:\nRed Mug\nIn the future, the customer wants to buy",
  );

  const writer = await QueryWriter.compile(model, { inIntegers: false });
  const scoreAfter = async (history, title) =>
    (await writer.write(history, 4)).find(({ query }) => query === title).score;
  const scores = [
    await scoreAfter([titles[2]], titles[0]),
    await scoreAfter([titles[2], titles[0]], titles[3]),
  ];
  await writer.release();
  const fast = await QueryWriter.compile(model);
  const rounded = await fast.write([titles[2]], 4).finally(() => fast.release());
  expect(rounded.find(({ query }) => query === titles[0]).score).toBeCloseTo(scores[0], 0.5);
  // Both titles are learned in one row, where the second must not see the first one's question.
  const tokens = trainingTokens(base.settings, wording, [coded[2], coded[0], coded[3]]);
  const [graph, shape] = [new Graph(), { lanes: 1, length: tokens.length }];
  const batch = new Batch(shape, model.trie);
  batch.add(0, tokens);
  const loss = batchLoss(
    graph,
    new Network(fixedWeights(graph, model.weights), base.settings),
    shape,
  );
  const { data } = (await withSession({ loss }, {}, (session) => session.run(batch.feeds()))).loss;
  expect(-data[0] * batch.counted).toBeCloseTo(scores[0] + scores[1], 2);
}, 300_000);

test("writing freely, it repeats no pair of words", async (context) => {
  const writer = await QueryWriter.compile(await readDistilled(context));
  const queries = await writer
    .write(Array(2).fill("tea ".repeat(16)), 4)
    .finally(() => writer.release());
  expect(queries.length).toBeGreaterThan(0);
  expect(queries.filter(({ query }) => /tea tea tea\b/i.test(query))).toEqual([]);
}, 300_000);

const withConfig = (change) => (folder) => {
  const path = join(folder, "config.json");
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), ...change }));
};

test.each([
  [
    withConfig({ model_type: "llama" }),
    /has the architecture "llama", and GPT4Rec fine-tunes only "gpt2"\. Use distilbert/,
  ],
  [withConfig({ activation_function: "relu" }), /at "activation_function"/],
  [
    withConfig({ n_positions: 50 }),
    /^A prompt can have 51 tokens, and .* reads 50\. Lower "historyLength"/,
  ],
  [
    withConfig({ n_layer: 3 }),
    /has no h\.2\.ln_1\.weight, and its config\.json calls for F32 \[8\]/,
  ],
  [withConfig({ n_embd: 1600, n_layer: 48 }), /would have 5\.5 GB of weights.* Use a smaller base/],
  [(folder) => truncateSync(join(folder, "model.safetensors"), 5000), /is cut short/],
])("a base model that does not fit is refused by name: %#", async (spoil, message) => {
  const folder = temporaryFolder();
  cpSync(tiny, folder, { recursive: true });
  spoil(folder);
  await expect(read(folder)).rejects.toThrow(message);
});
