// What every kind of model must do, through the interface that serving uses.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Bitmap } from "../../src/engine/bitmap.js";
import { InputError } from "../../src/errors.js";
import { findInfluences } from "../../src/lists/because.js";
import { modelKind } from "../../src/models/kinds.js";
import { readModelFile, writeModelFile } from "../../src/models/model-file.js";
import { Random } from "../../src/tensor/random.js";
import { trainKind } from "../../src/training/kinds.js";
import { historiesOf } from "../support/histories.js";
import { startModel } from "../support/ranking.js";

const range = (length) => [...Array(length).keys()];
const count = 30;
/** Goes round a group of three, so that the pattern shows with or without order. */
const next = (row) => (row + 10) % count;
/** Item numbers differ from rows, as they do once an item is deleted. */
const itemOf = (row) => 2 * row + 1;
const all = range(count).map(itemOf);
const contentOf = (row) => ({
  title: `thing ${row}`,
  description: null,
  attributes: { brand: [`b${row % 3}`] },
});

const random = new Random(1);
const lists = range(900).map(() => {
  const list = [random.below(count)];
  for (let more = 2; more > 0; more--) list.push(next(list.at(-1)));
  return list;
});
const data = { contents: range(count).map(contentOf), histories: historiesOf(lists) };
const quiet = { report() {}, checkCanceled() {} };
const eligibleOf = (items) => ({ key: items.join(), items: new Bitmap(items), catalogVersion: 1 });
const options = { count: 5, strategy: "AUTO", rescore: true };

const small = { width: 32, historyLength: 8 };
const diffusion = { hidden: 32, steps: 4, epochs: 60, learningRate: 0.01 };

describe.each([
  ["generative", { ...small, epochs: 16 }],
  ["nova-bert", { ...small, epochs: 24, layers: 1, dropout: 0.1 }],
  ["diffrec", diffusion],
  ["diffrec", { ...diffusion, ranker: false }],
  ["generative", { ...small, epochs: 16, adviser: "nova-bert" }],
  [
    "diffrec",
    { ...diffusion, latent: true, temporal: true, clusters: 2, latentWidth: 32, klWeight: 0.01 },
  ],
  ["gpt4rec", { ...small, epochs: 16, titleLength: 2, learningRate: 0.01 }],
])("%s with %j", (name, settings) => {
  const kind = modelKind(name);
  let [file, ranker] = [];
  const ask = async (histories, { items = all, masked = [], by = ranker } = {}) =>
    (
      await by.rank(
        eligibleOf(items),
        options,
        histories.map((history) => ({ history, masked })),
      )
    ).map(({ entries }) => entries);
  const itemsIn = (entries) => entries.map(({ item }) => item);

  beforeAll(async () => {
    file = {
      kind: name,
      itemNumbers: Int32Array.from(all),
      model: await trainKind(name, data, settings, quiet),
    };
    ranker = await startModel(file, data.histories);
  });
  afterAll(() => ranker.release());

  test("finds a planted pattern", async () => {
    const queries = range(count)
      .map((row) => [row, next(row)].map(itemOf))
      .map((history) => ({ history, masked: history }));
    const found = (await ranker.rank(eligibleOf(all), options, queries)).map(
      ({ entries }) => entries,
    );
    expect(found.map(([{ item }]) => item)).toEqual(
      range(count).map((row) => itemOf(next(next(row)))),
    );
  });

  test("reports a falling loss, and that it beats popularity", () => {
    const { validation, curve, warnings } = file.model.report;
    expect(curve.at(-1).loss).toBeLessThan(curve[0].loss / 2);
    // A ranker is fitted on those 360, so its figures come from the latest 100 events, less each user's first.
    expect(validation.events).toBe(settings.ranker === false ? 360 : 67);
    expect(validation.model.ndcg).toBeGreaterThan(2 * validation.popularity.ndcg);
    expect(warnings).toEqual([]);
  });

  test("gives a full list from the eligible items, less the masked ones", async () => {
    const [entries] = await ask([[1]], { items: [3, 5, 15, 21, 41], masked: [15, 41] });
    expect(itemsIn(entries).sort((a, b) => a - b)).toEqual([3, 5, 21]);
  });

  test("gives the same answer in a batch as alone, and after a reload", async () => {
    const reloaded = await startModel(readModelFile(writeModelFile(file)), data.histories);
    const [alone] = await ask([[7, 21]]);
    const [, inBatch] = await ask([all, [7, 21], [9]], { by: reloaded });
    await reloaded.release();
    expect(inBatch).toEqual(alone);
  });

  test("answers a history that is empty, or holds an item that it has never seen", async () => {
    await ranker.update({ reworded: [{ item: 100, content: contentOf(2) }] });
    const found = await ask([[], [100], [100, itemOf(0), itemOf(10)]], {
      masked: [0, 10].map(itemOf),
    });
    expect(found.map(({ length }) => length)).toEqual([5, 5, 5]);
    expect(found.flat().every(({ score }) => Number.isFinite(score))).toBe(true);
    expect(found[2][0].item).toBe(itemOf(20));
  });

  test("has a ranker that reads the live counts, and its adviser's scores", () => {
    const { ranker: stored = file.model, adviser } = file.model;
    const names = stored.signals?.names ?? [];
    expect(names.includes("likelihood by the counts")).toBe(settings.ranker !== false);
    expect(names.includes("the adviser's score")).toBe(stored !== file.model || Boolean(adviser));
    expect(Boolean(adviser)).toBe("adviser" in settings);
  });

  test("names the past item that an entry follows from", async () => {
    const search = ranker.searchFor(options, [3, 21, 0].map(itemOf));
    const [influences] = await findInfluences(search, [itemOf(next(0))]);
    expect(influences[0].item).toBe(itemOf(0));
    expect(influences.reduce((sum, { weight }) => sum + weight, 0)).toBeCloseTo(1, 6);
  });

  test("refuses a misspelled setting", () => {
    expect(() => kind.parseSettings({ epoch: 3 })).toThrow(
      new InputError('The model has no setting "epoch". Did you mean "epochs"?'),
    );
  });

  test("ends with the likely cause if the loss stops being finite", async () => {
    await expect(
      trainKind(name, data, { ...settings, learningRate: 1e6, weightDecay: 0.05 }, quiet),
    ).rejects.toThrow(/^The loss stopped being finite .* lower "learningRate"\.$/);
  });
});
