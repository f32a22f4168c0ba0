import { beforeAll, describe, expect, test } from "vitest";
import { codeCountAt } from "../../../../src/engine/sort.js";
import { createItemEncoder } from "../../../../src/models/kinds/generative/item-encoder.js";
import type { GenerativeModel } from "../../../../src/models/kinds/generative/model.js";
import { servingNetwork } from "../../../../src/models/kinds/generative/network.js";
import { parseGenerativeSettings } from "../../../../src/models/kinds/generative/settings.js";
import { featuresOf } from "../../../../src/models/kinds/generative/steps.js";
import type {
  ItemContent,
  TrainingMonitor,
  TrainingProgress,
} from "../../../../src/models/learning.js";
import { readModelFile, writeModelFile } from "../../../../src/models/model-file.js";
import { Graph } from "../../../../src/tensor/graph.js";
import { indicesBelow, takeRows } from "../../../../src/tensor/matrix.js";
import { quantizedRow } from "../../../../src/tensor/quantized.js";
import { Random } from "../../../../src/tensor/random.js";
import { floatsOf, withSession } from "../../../../src/tensor/session.js";
import { trainGenerative } from "../../../../src/training/kinds/generative.js";
import { historiesOf } from "../../../support/histories.js";
import { floatsIn } from "../../../support/vectors.js";

const range = (length: number) => [...indicesBelow(length)];
const titled = (title: string | null): ItemContent => ({
  title,
  description: null,
  attributes: {},
});
const colours = ["red", "green", "blue", "black", "white"];
const kinds = ["tea", "boots", "lamp", "soap"];
const tinyItems = range(20).map((row) => titled(`${colours[row % 5]} ${kinds[row % 4]}`));
/** 30 events, none of them with the last five items. */
const tinyHistories = range(10).map((user) => [user, user + 4, (user + 8) % 15]);

function train(
  contents: ItemContent[],
  histories: number[][],
  settings = {},
  monitor: Partial<TrainingMonitor> = {},
) {
  const data = { contents, histories: historiesOf(histories) };
  const quiet = { report() {}, checkCanceled() {} };
  return trainGenerative(data, parseGenerativeSettings(settings), { ...quiet, ...monitor });
}

/** For each history, every item's score by its codes and by its vector. */
async function score(model: GenerativeModel, histories: number[][], padding = 0) {
  const { width, historyLength, levels, codebookSize, firstCodebookSize } = model.settings;
  const [batch, count] = [histories.length, model.codes.length / levels];
  const graph = new Graph();
  const look = featuresOf(model.layout, "view", 1, 60);
  const network = servingNetwork(graph, model);
  const state = network.encode(
    graph.input("items", "float32", ["batch", historyLength, width]),
    graph.input("lengths", "int32", ["batch"]),
    graph.constant(Float32Array.from(look), [1, 1, look.length]),
  );
  const prefix = range(levels).map((level) => graph.input(`${level}`, "int32", ["batch", "beam"]));
  const outputs = {
    ...prefix.map((_, level) => network.codeLogProbs(state, prefix.slice(0, level))),
    similarity: network.similarity(state, graph.input("all", "float32", ["batch", "n", width])),
  };

  const vectorsOf = (rows: number[][]) => ({
    data: takeRows(
      { data: floatsIn(model.vectors), shape: [count, width] },
      Int32Array.from(rows.flat()),
    ).data,
    shape: [batch, rows[0].length, width],
  });
  const codeOf = (row: number, level: number) => model.codes[row * levels + level];
  const results = await withSession(outputs, {}, (session) =>
    session.run({
      ...range(levels).map((level) => ({
        data: indicesBelow(batch * count).map((at) => codeOf(at % count, level)),
        shape: [batch, count],
      })),
      items: vectorsOf(
        histories.map((rows) => range(historyLength).map((at) => rows[at] ?? padding)),
      ),
      lengths: { data: Int32Array.from(histories, ({ length }) => length), shape: [batch] },
      all: vectorsOf(histories.map(() => range(count))),
    }),
  );
  const logProb = (user: number, row: number, level: number) =>
    floatsOf(results[level])[
      (level === 0 ? user * firstCodebookSize : (user * count + row) * codebookSize) +
        codeOf(row, level)
    ];
  return range(batch).map((user) => ({
    byCodes: range(count).map((row) =>
      range(levels).reduce((sum, level) => sum + logProb(user, row, level), 0),
    ),
    byVector: [...floatsOf(results.similarity).subarray(user * count, (user + 1) * count)],
  }));
}

const best = (scores: number[]) => scores.indexOf(Math.max(...scores));
const dot = (a: Float32Array, b: Float32Array) => a.reduce((sum, x, at) => sum + x * b[at], 0);
const vectorOf = ({ vectors }: GenerativeModel, row: number) =>
  floatsIn(quantizedRow(vectors, row));

async function expectUsable(model: GenerativeModel, count: number) {
  expect(model.codes).toHaveLength(3 * count);
  expect(
    model.codes.every((code, at) => code >= 0 && code < codeCountAt(model.settings, at % 3)),
  ).toBe(true);
  const lengths = range(count).map((row) => dot(vectorOf(model, row), vectorOf(model, row)));
  expect(lengths.every((length) => Math.abs(length - 1) < 0.02)).toBe(true);
  const [{ byCodes, byVector }] = await score(model, [[0]]);
  expect([...byCodes, ...byVector].every(Number.isFinite)).toBe(true);
}

describe("a planted pattern", () => {
  test("is found from events alone, by codes and by vectors", async () => {
    const random = new Random(1);
    const next = (row: number) => (row + 7) % 40;
    const histories = range(150).map(() => {
      const history = [random.below(40)];
      for (let more = 1 + random.below(30); more > 0; more--) history.push(next(history.at(-1)));
      return history;
    });
    const model = await train(Array(40).fill(titled(null)), histories, { epochs: 14, width: 32 });
    const scores = await score(
      model,
      range(40).map((row) => [row, next(row)]),
    );
    const expected = range(40).map((row) => next(next(row)));
    expect(scores.map(({ byVector }) => best(byVector))).toEqual(expected);
    expect(scores.map(({ byCodes }) => best(byCodes))).toEqual(expected);
  });

  test.each([1, 2])(
    "is found in an earlier event than the last, with %i layers",
    async (layers) => {
      const cues = range(32).map((at) => [at % 8, 16 + (at >> 3)]);
      const histories = range(800).map((user) => [...cues[user % 32], 8 + (user % 8)]);
      const model = await train(Array(20).fill(titled(null)), histories, {
        layers,
        width: 32,
        historyLength: 4,
      });
      const scores = await score(model, cues);
      expect(scores.map(({ byVector }) => best(byVector))).toEqual(cues.map(([cue]) => 8 + cue));
    },
  );
});

describe("a tiny shop", () => {
  const reports: TrainingProgress[] = [];
  let model: GenerativeModel;
  beforeAll(async () => {
    model = await train(tinyItems, tinyHistories, {}, { report: (step) => reports.push(step) });
  });

  test("gets a usable model with a small codebook", async () => {
    expect(model.settings.codebookSize).toBe(16);
    await expectUsable(model, 20);
  });

  test("reports each stage to its end, and a falling loss", () => {
    const ended = reports.filter(({ done, total }) => done === total).map(({ stage }) => stage);
    expect(ended).toEqual([...new Set(reports.map(({ stage }) => stage))]);
    for (const isDecoders of [false, true]) {
      const own = reports.filter(({ stage }) => stage.includes("decoder") === isDecoders);
      const losses = own.flatMap(({ loss }) => loss ?? []);
      expect(losses.at(-1)).toBeLessThan(0.8 * losses[0]);
    }
  });

  test("scores a history alike alone, in a batch, under any padding and after a reload", async () => {
    const file = writeModelFile({ kind: "generative", itemNumbers: indicesBelow(20), model });
    const reloaded = readModelFile(file).model as GenerativeModel;
    expect(reloaded).toEqual(model);
    const [alone] = await score(model, [[3, 1]]);
    const [, inBatch] = await score(reloaded, [range(20), [3, 1], [9]], 11);
    expect(inBatch.byCodes).toEqual(alone.byCodes.map((number) => expect.closeTo(number, 4)));
    expect(inBatch.byVector).toEqual(alone.byVector.map((number) => expect.closeTo(number, 4)));
  });

  describe("its item encoder", () => {
    async function encode(contents: ItemContent[], rows: number[]) {
      const encoder = await createItemEncoder(model);
      return encoder.encode(contents, Int32Array.from(rows)).finally(() => encoder.release());
    }

    test("gives an unchanged item what it has, alone or among others", async () => {
      for (const rows of [[0], [19], range(20).reverse()]) {
        const { codes, vectors } = await encode(
          rows.map((row) => tinyItems[row]),
          rows,
        );
        expect([...floatsIn(vectors)]).toEqual(
          rows.flatMap((row) => [...vectorOf(model, row)].map((x) => expect.closeTo(x, 5))),
        );
        expect([...codes]).toEqual(
          rows.flatMap((row) => [...model.codes.slice(3 * row, 3 * row + 3)]),
        );
      }
    });

    test("places a new item by its words", async () => {
      expect((await encode([tinyItems[17]], [-1])).codes).toEqual(
        model.codes.slice(3 * 17, 3 * 18),
      );
      const titles = ["blue boots", "Boots, blue and green", "red tea"];
      const added = { ...model, ...(await encode(titles.map(titled), [-1, -1, -1])) };
      const [boots, similar, tea] = range(3).map((item) => vectorOf(added, item));
      expect(dot(boots, similar)).toBeGreaterThan(dot(boots, tea));
    });

    test("gives titles with no known word places of their own, and finds known words inside others", async () => {
      const titles = ["qwerty", "zxcvb", "uiop", "Qwerty!", "snowboots", "boots", "lamp"];
      const added = { ...model, ...(await encode(titles.map(titled), Array(7).fill(-1))) };
      const [qwerty, zxcvb, uiop, again, snowboots, boots, lamp] = range(7).map((item) =>
        vectorOf(added, item),
      );
      expect(again).toEqual(qwerty);
      expect(Math.max(dot(qwerty, zxcvb), dot(qwerty, uiop))).toBeLessThan(0.9);
      expect(new Set(range(3).map((at) => added.codes.slice(3 * at, 3 * at + 3).join())).size).toBe(
        3,
      );
      expect(dot(snowboots, boots)).toBeGreaterThan(Math.max(0.95, dot(snowboots, lamp)));
    });

    test("moves an edited item, but keeps what its events taught", async () => {
      const [edited, fresh] = [
        await encode([tinyItems[17]], [4]),
        await encode([tinyItems[17]], [-1]),
      ];
      expect(edited.codes).toEqual(model.codes.slice(3 * 4, 3 * 5));
      expect(floatsIn(edited.vectors)).not.toEqual(vectorOf(model, 4));
      const likeness = ({ vectors }) => dot(floatsIn(vectors), vectorOf(model, 4));
      expect(likeness(edited)).toBeGreaterThan(likeness(fresh));
    });

    test("gives an edited item with no events the codes of its new words", async () => {
      const { codes } = await encode([tinyItems[17]], [18]);
      expect(codes).toEqual(model.codes.slice(3 * 17, 3 * 18));
    });

    test.each([null, "zzz"])("encodes an item whose title is %j", async (title) => {
      const { codes, vectors } = await encode([titled(title)], [-1]);
      expect(codes.every((code) => code >= 0 && code < 16)).toBe(true);
      expect(dot(floatsIn(vectors), floatsIn(vectors))).toBeCloseTo(1, 2);
    });
  });
});

test("the same seed gives the same model bit for bit, and another seed does not", async () => {
  // Large enough for the runtime to use both threads.
  const random = new Random(1);
  const contents = range(1_500).map(() =>
    titled(
      range(5)
        .map(() => random.below(300))
        .join(" "),
    ),
  );
  const histories = range(500).map(() => range(6).map(() => random.below(1_500)));
  const bytesFor = async (seed: number) => {
    const model = await train(contents, histories, { seed, epochs: 1, batchSize: 512 });
    return Buffer.concat(
      writeModelFile({ kind: "generative", itemNumbers: new Int32Array(), model }),
    );
  };
  const first = await bytesFor(7);
  expect(first.equals(await bytesFor(7))).toBe(true);
  expect(first.equals(await bytesFor(8))).toBe(false);
});

test("where every user has a single event, a history leads to items like it", async () => {
  const model = await train(
    tinyItems,
    range(30).map((user) => [user % 20]),
  );
  await expectUsable(model, 20);
  const [{ byVector }] = await score(model, [[0]]);
  expect(tinyItems[best(byVector.with(0, -Infinity))].title).toMatch(/red|tea/);
});

test.each([
  ["one item and one event", [titled("tea")], [[0]]],
  ["items with nothing but an ID", Array(20).fill(titled(null)), tinyHistories],
  ["10,000 items with one title", Array(10_000).fill(titled("Plain mug")), tinyHistories],
])("trains on %s", async (_, contents, histories) => {
  await expectUsable(await train(contents, histories), contents.length);
});

test.each(["Learning words", "Assigning IDs", "Training"])(
  "stops when canceled during %j",
  async (stage) => {
    const stages: string[] = [];
    const training = train(
      tinyItems,
      tinyHistories,
      {},
      {
        report: (step) => stages.push(step.stage),
        checkCanceled() {
          if (stages.includes(stage)) throw new Error("Canceled.");
        },
      },
    );
    await expect(training).rejects.toThrow("Canceled.");
    expect(stages.indexOf(stage)).toBe(stages.length - 1);
  },
);
