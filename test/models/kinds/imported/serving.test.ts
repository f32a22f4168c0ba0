import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { InferenceSession } from "onnxruntime-node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Bitmap } from "../../../../src/engine/bitmap.js";
import { readExport } from "../../../../src/models/kinds/imported/read-export.js";
import { modelKind } from "../../../../src/models/kinds.js";
import { atEnd } from "../../../support/cleanups.js";
import { casesOf, copyOf, editJson, readJson, sourceOf } from "./fixtures.js";

// Only even numbers have codes.
const numberOf = (id) => 2 * Number(id.replace("item-", ""));
const all = Array.from({ length: 60 }, (_, row) => 2 * row);
const closely = (list) =>
  list.map(({ item, score }) => ({ item, score: expect.closeTo(score, 3) }));
const itemsOf = (list) => list.map(({ item }) => item);

const exports = { t5: await readExport(sourceOf("t5")), gpt2: await readExport(sourceOf("gpt2")) };

async function load({ model, ids }) {
  const file = { model, itemNumbers: Int32Array.from(ids, numberOf) };
  const served = await modelKind("imported").load(file, { trieCacheBytes: 1e7 });
  atEnd(() => served.release());
  async function lists(items, { key = items.join(), ...options }, queries) {
    const rankings = await served.recommend(
      { key, items: new Bitmap(items), catalogVersion: 1 },
      { count: 10, strategy: "BEAM", rescore: true, ...options },
      queries.map((query) => ({ masked: [], ...query })),
    );
    return rankings.map(({ entries }) => entries);
  }
  const list = async (items, options, query) => (await lists(items, options, [query]))[0];
  return { served, lists, list };
}

describe.each(["t5", "gpt2"])("%s", async (name) => {
  const { served, lists, list } = await load(exports[name]);
  const history = [4, 50, 12];

  test.each(casesOf(name))("it returns what generate does, case %#", async (expected) => {
    const { beamWidth, items, scores } = expected;
    const allowed = expected.allowed?.map(numberOf) ?? all;
    const query = { history: expected.history.map(numberOf) };
    const wanted = closely(items.map((id, at) => ({ item: numberOf(id), score: scores[at] })));
    const options = { count: beamWidth, beamWidth };
    expect(await list(allowed, options, query)).toEqual(wanted);
    const masked = all.filter((item) => !allowed.includes(item));
    expect(await list(all, options, { ...query, masked })).toEqual(wanted);
  });

  test("a beam as wide as the set gives the exhaustive list", async () => {
    const options = { count: 60, levelWeights: [1, 0.5, 0.25] };
    const exhaustive = await list(all, { ...options, strategy: "EXHAUSTIVE" }, { history });
    expect(exhaustive).toHaveLength(60);
    expect(await list(all, options, { history })).toEqual(closely(exhaustive));
  });

  test("a request gets the same list in a batch as alone", async () => {
    const queries = [[2], [1], history, all].map((own) => ({
      history: own,
      masked: own.slice(-3),
    }));
    const together = await lists(all, { beamWidth: 10 }, queries);
    expect(together.map(({ length }) => length)).toEqual([10, 0, 10, 10]);
    for (const [at, query] of queries.entries()) {
      expect(await list(all, { beamWidth: 10 }, query)).toEqual(closely(together[at]));
    }
  });

  test("an item scores the same beside the trie as in it", async () => {
    await list(all.slice(0, 30), { key: "moving" }, { history });
    const [moved, query] = [all.slice(10, 40), { history, masked: [24, 70] }];
    const fresh = await list(moved, { count: 30 }, query);
    expect(fresh).toHaveLength(28);
    expect(await list(moved, { key: "moving", count: 30 }, query)).toEqual(closely(fresh));
  });

  test.each(["BEAM", "EXHAUSTIVE"])("%s never returns an item with no codes", async (strategy) => {
    await served.update({
      reworded: [{ item: 500, content: { title: "New", attributes: {} } }],
      removed: [],
    });
    const found = await list([1, 2, 3, 6, 8, 500], { strategy }, { history, masked: [3, 8] });
    expect(itemsOf(found).sort()).toEqual([2, 6]);
    expect(await list([1, 500], { strategy }, { history })).toEqual([]);
  });

  test("a history is its last 20 items that have codes", async () => {
    const recent = all.slice(-20);
    const expected = await list(all, {}, { history: recent });
    expect(await list(all, {}, { history: [...all, 1, 500] })).toEqual(expected);
    expect(await list(all, {}, { history: recent.slice(1) })).not.toEqual(closely(expected));
    expect(await list(all, {}, { history: [1, 500] })).toEqual([]);
  });

  test("a semantic ID is the file's numbers, or empty", async () => {
    const given = readJson(sourceOf(name).codes)["item-7"];
    const codes = String(given).match(/\d+/g).map(Number);
    expect(await served.semanticIds([14, 15, 500])).toEqual([codes, [], []]);
  });
});

test("items with equal codes are all reachable, and fill a page", async () => {
  const { model, ids } = exports.gpt2;
  const codes = model.codes.map((_, at) => model.codes[at % 6]);
  const { list } = await load({ ids, model: { ...model, codes } });
  const shown = [];
  for (let page = 0; page < 6; page++) {
    shown.push(...itemsOf(await list(all, { beamWidth: 1 }, { history: [0], masked: shown })));
  }
  expect(shown.sort((a, b) => a - b)).toEqual(all);
});

test("a trie with bit rows and a level without offsets gives the exhaustive list", async () => {
  const rows = Array.from({ length: 2100 }, (_, row) => row);
  const model = {
    ...exports.gpt2.model,
    codebookSize: 64,
    codes: Uint16Array.from(rows.flatMap((row) => [row >> 6, row % 64, (row * 7) % 32])),
    tokens: new Int32Array(3 * 64).map((_, at) => at % 32),
  };
  const { list } = await load({ model, ids: rows.map((row) => `item-${row}`) });
  const [items, query] = [rows.map((row) => 2 * row), { history: [10, 2000], masked: [10] }];
  // Codes share tokens here, so items tie and only the scores have one order.
  const scores = async (options) => (await list(items, options, query)).map(({ score }) => score);
  // With a beam this wide, EXHAUSTIVE prunes nothing.
  const exhaustive = await scores({ strategy: "EXHAUSTIVE", beamWidth: 2100 });
  expect(await scores({ beamWidth: 2100 })).toEqual(
    exhaustive.map((score) => expect.closeTo(score, 3)),
  );
});

test("a separator goes between items, as if the prompt had been written out", async () => {
  const { model, ids } = exports.gpt2;
  const listWith = async (format, history) => {
    const settings = { ...model.settings, ...format };
    return (await load({ ids, model: { ...model, settings } })).list(all, {}, { history });
  };
  const tokens = readJson(sourceOf("gpt2").codes)["item-1"].map((code, at) => code + 3 + 8 * at);
  expect(await listWith({ separator: [30] }, [2, 4])).toEqual(
    await listWith({ prefix: [2, ...tokens, 30] }, [4]),
  );
});

test("codes up to the highest give what generate does", async () => {
  const source = copyOf("gpt2");
  const tokens = {};
  const nameOf = (code, level) => {
    const name = `<${"abc"[level]}_${65_528 + code}>`;
    tokens[name] = source.tokenOffsets[level] + code;
    return name;
  };
  editJson(source.codes, (codes) =>
    Object.fromEntries(Object.entries(codes).map(([id, own]) => [id, own.map(nameOf)])),
  );
  writeFileSync(join(source.folder, "added_tokens.json"), JSON.stringify(tokens));
  const { list } = await load(await readExport(source));
  const { history, allowed, beamWidth, items } = casesOf("gpt2")[1];
  const query = { history: history.map(numberOf) };
  const found = await list(allowed.map(numberOf), { count: beamWidth, beamWidth }, query);
  expect(itemsOf(found)).toEqual(items.map(numberOf));
});

test("no request waits for a graph to be compiled, however it is searched", async () => {
  const compiling = vi.spyOn(InferenceSession, "create");
  onTestFinished(() => compiling.mockRestore());
  const { list } = await load(exports.t5);
  expect(compiling).toHaveBeenCalled();
  compiling.mockClear();
  for (const strategy of ["AUTO", "BEAM", "EXHAUSTIVE"])
    for (const items of [all, all.slice(0, 12)])
      expect(await list(items, { strategy }, { history: [4] })).toHaveLength(10);
  expect(compiling).not.toHaveBeenCalled();
});
