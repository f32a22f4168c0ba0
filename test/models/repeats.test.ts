// A page follows from the data and the request, whatever the ranker has been through.

import fc from "fast-check";
import { expect, test } from "vitest";
import { generateShop } from "../../src/demo/shop.js";
import { Bitmap } from "../../src/engine/bitmap.js";
import { mostSortedAtOnce } from "../../src/models/code-search.js";
import { readExport } from "../../src/models/kinds/imported/read-export.js";
import { contentOf } from "../../src/store/catalog/attributes.js";
import { trainKind } from "../../src/training/kinds.js";
import { historiesOf } from "../support/histories.js";
import { startModel } from "../support/ranking.js";
import { sourceOf } from "./kinds/imported/fixtures.js";

const range = (length) => [...Array(length).keys()];
const [trainedCount, itemCount] = [150, 190];
const shop = generateShop({ items: itemCount, users: 60 });
const contents = shop.items.map(contentOf);
const rows = new Map(shop.items.map(({ id }, row) => [id, row]));
const lists = shop.users.map(({ id }) =>
  shop.events
    .flatMap(({ userId, itemId }) => (userId === id ? rows.get(itemId) : []))
    // Items with no events get other codes when they are edited.
    .filter((row) => row < 110),
);
const data = {
  contents: contents.slice(0, trainedCount),
  histories: historiesOf(lists.filter(({ length }) => length > 0)),
};

async function fileOf(name, settings) {
  const model =
    name === "imported"
      ? (await readExport(sourceOf(settings.fixture))).model
      : await trainKind(name, data, settings, { report() {}, checkCanceled() {} });
  const count = name === "imported" ? 60 : trainedCount;
  return { kind: name, model, itemNumbers: Int32Array.from(range(count)) };
}

/** JSON has no -0, which a weight of zero can give. */
const asSent = ({ entries }) => JSON.parse(JSON.stringify(entries));
const someItems = (maxLength) => fc.uniqueArray(fc.nat(itemCount - 1), { maxLength, size: "max" });
const step = fc.record({
  /** Each item takes the words of another, which adds, edits or restores it. */
  upserts: fc.array(fc.tuple(fc.nat(itemCount - 1), fc.nat(itemCount - 1)), { maxLength: 12 }),
  deletes: someItems(8),
  filter: fc.constantFrom(1, 2, 7, 7),
  outOfStock: someItems(100),
  queries: fc.array(fc.record({ history: someItems(5), masked: someItems(30) }), {
    minLength: 1,
    maxLength: 4,
  }),
  options: fc.record({
    count: fc.integer({ min: 1, max: 8 }),
    beamWidth: fc.integer({ min: 1, max: 6 }),
    strategy: fc.constantFrom("BEAM", "BEAM", "BEAM", "AUTO", "EXHAUSTIVE"),
    rescore: fc.boolean(),
    levelWeights: fc.constantFrom(undefined, undefined, [1, 0.5, 0], [0, 0, 0]),
  }),
});

/** Applies a step's writes, and gives its request. */
async function write(ranker, catalog, { upserts, deletes, filter, outOfStock, ...request }) {
  for (const [item, from] of upserts) {
    catalog.listed.add(item);
    catalog.reworded.set(item, contents[from]);
    await ranker.update({ reworded: [{ item, content: contents[from] }] });
  }
  for (const item of deletes) {
    catalog.listed.delete(item);
    catalog.reworded.delete(item);
  }
  await ranker.update({ removed: deletes });
  const items = new Bitmap(
    [...catalog.listed].filter((item) => item % filter === 0 && !outOfStock.includes(item)),
  );
  // Items with no words make a set so large that its changes stay beside its trie.
  if (filter !== 2) items.addRange(itemCount, itemCount + mostSortedAtOnce);
  const queries = request.queries.map(({ history, masked }) => ({
    history: history.filter((item) => catalog.listed.has(item)),
    masked: masked.filter((item) => items.has(item)),
  }));
  return { eligible: { key: `${filter}`, items, catalogVersion: 1 }, ...request, queries };
}

/** Hears only how the catalog is now, and in another order. */
async function restart(file, { listed, reworded }) {
  const ranker = await startModel(file);
  await ranker.update({ removed: range(itemCount).filter((item) => !listed.has(item)) });
  const items = Array.from(reworded, ([item, content]) => ({ item, content })).reverse();
  if (items.length > 0) await ranker.update({ reworded: items });
  return ranker;
}

const small = { width: 32, historyLength: 8, epochs: 1 };

test.each([
  ["generative", { ...small, codebookSize: 8 }],
  ["generative", { ...small, codebookSize: 64 }],
  ["imported", { fixture: "t5" }],
  ["imported", { fixture: "gpt2" }],
  ["nova-bert", { ...small, layers: 1 }],
  ["diffrec", { hidden: 32, steps: 4, epochs: 1 }],
  ["gpt4rec", small],
])(
  "%s with %j gives one page before a rebuild, after it and after a restart",
  async (name, settings) => {
    const file = await fileOf(name, settings);
    const steps = fc.array(step, { minLength: 25, maxLength: 25 });
    const repeats = fc.asyncProperty(steps, async (all) => {
      const catalog = { listed: new Set(range(trainedCount)), reworded: new Map() };
      const ranker = await startModel(file);
      for (const [at, one] of all.entries()) {
        const { eligible, options, queries } = await write(ranker, catalog, one);
        const pagesOf = async (by, key, asked) =>
          (await by.rank({ ...eligible, key }, options, asked)).map(asSent);
        const pages = await pagesOf(ranker, eligible.key, queries);
        // A key that was never used gets a trie of its own, and a request goes alone.
        const other = at % 12 === 0 ? await restart(file, catalog) : ranker;
        for (const [row, query] of queries.entries())
          expect(await pagesOf(other, `step ${at}`, [query])).toEqual([pages[row]]);
        if (other !== ranker) await other.release();
      }
      await ranker.release();
    });
    await fc.assert(repeats, { seed: 12, numRuns: 1, endOnFailure: true });
  },
);

test("new items that were deleted do not make a rare word common", async () => {
  const file = await fileOf("generative", small);
  const [ranker, catalog] = [
    await startModel(file),
    { listed: new Set([...range(trainedCount), 800]), reworded: new Map([[800, contents[7]]]) },
  ];
  const twins = range(600).map((at) => 201 + at);
  await ranker.update({ reworded: twins.map((item) => ({ item, content: contents[7] })) });
  await ranker.update({ removed: twins.slice(0, -1) });
  const restarted = await restart(file, catalog);
  const request = [
    { key: "all", items: new Bitmap(catalog.listed), catalogVersion: 1 },
    { count: 1, beamWidth: 1, strategy: "BEAM", rescore: true },
    [{ history: [7], masked: [7] }],
  ];
  const [ranking] = await ranker.rank(...request);
  expect(ranking.entries[0].item).toBe(800);
  expect(await restarted.rank(...request)).toEqual([ranking]);
  for (const one of [ranker, restarted]) await one.release();
});

test("added items that push beams out give the page of a new trie", async () => {
  const file = await fileOf("generative", { ...small, codebookSize: 16 });
  const ranker = await startModel(file);
  const queries = lists.map((history) => ({ history, masked: [] }));
  async function pagesOf(key, own, count) {
    const items = new Bitmap(own);
    items.addRange(itemCount, itemCount + mostSortedAtOnce);
    const options = { count, beamWidth: count, strategy: "BEAM", rescore: false };
    return (await ranker.rank({ key, items, catalogVersion: 1 }, options, queries)).map(asSent);
  }
  // Each added item is alone under its first code, so it cannot fill the places that it frees.
  const firstCodes = range(trainedCount).map((item) => file.model.codes[3 * item]);
  const before = range(trainedCount).filter((item) => firstCodes[item] % 2 === 0);
  const after = [...before, ...firstCodes.map((code) => firstCodes.lastIndexOf(code))];
  for (const count of [2, 4, 6]) {
    await pagesOf(`growing ${count}`, before, count);
    expect(await pagesOf(`growing ${count}`, after, count)).toEqual(
      await pagesOf("new", after, count),
    );
  }
  await ranker.release();
});
