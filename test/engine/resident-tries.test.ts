// The path that CUDA takes, on the CPU: a trie in steady use becomes part of a session.

import { execFileSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { lookupModel, randomIds } from "../../bench/engine/subjects.js";
import { findDeadEdges } from "../../src/engine/dead-edges.js";
import { Decoder } from "../../src/engine/decoder.js";
import { fitted, usualShape } from "../../src/engine/layouts.js";
import { impossible } from "../../src/engine/lookup-table.js";
import { ResidentTries, usesBeforeCompiling } from "../../src/engine/resident-tries.js";
import { buildTrie } from "../../src/engine/trie.js";
import { indicesBelow } from "../../src/tensor/matrix.js";
import { loadRuntime } from "../../src/tensor/runtime.js";
import { temporaryFolder } from "../support/database.js";

const shape = { depth: 4, codebookSize: 32 };
const table = randomIds(5_000, shape);
const trieOf = (count) => buildTrie(indicesBelow(count), table);

test("a resident trie gives the same items, obeys masks, and is no longer read from main memory", async () => {
  const { model, feeds } = lookupModel(shape);
  const usual = usualShape(trieOf(5_000));
  const plain = await Decoder.compile(model, shape.depth, [usual]);
  const embedding = await Decoder.compile(model, shape.depth, [usual], { embedsTries: true });
  const search = async (decoder, trie, masked = []) => {
    const codes = masked.map((item) => table.codes.subarray(4 * item, 4 * item + 4));
    const deadEdges = [findDeadEdges(trieOf(5_000), codes), findDeadEdges(trie, [])];
    const asked = { trie, beamWidth: 20, levelWeights: [1, 1, 1, 1], deadEdges };
    return (await decoder.search(feeds, asked)).found;
  };
  const [intact, resident] = [trieOf(5_000), trieOf(5_000)];
  const expected = await search(plain, intact);
  for (let use = 0; use < usesBeforeCompiling; use++)
    expect(await search(embedding, resident)).toEqual(expected);

  // Once its session is ready, wiping the first level changes nothing.
  await expect
    .poll(() => embedding.residents.sessionFor(fitted(resident, usual.layout)))
    .toBeDefined();
  resident.levels[0].lookupTable.fill(impossible);
  expect(await search(embedding, resident)).toEqual(expected);
  expect(await search(plain, resident)).not.toEqual(expected);
  const masked = expected[0].items.slice(0, 5);
  expect(await search(embedding, resident, masked)).toEqual(await search(plain, intact, masked));
  await Promise.all([plain.release(), embedding.release()]);
});

test("searches go on while a trie's session is compiled", async () => {
  const { model, feeds } = lookupModel(shape);
  const trie = trieOf(5_000);
  const usual = usualShape(trie);
  const decoder = await Decoder.compile(model, shape.depth, [usual], {
    embedsTries: true,
  });
  const asked = {
    trie,
    beamWidth: 20,
    levelWeights: [1, 1, 1, 1],
    deadEdges: [findDeadEdges(trie, [])],
  };
  // The runtime compiles in Node's pool of threads. Readers of an empty pipe keep all four waiting.
  const pipe = join(temporaryFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  const { InferenceSession } = await loadRuntime();
  const { create } = InferenceSession;
  let readers = [];
  const spy = vi.spyOn(InferenceSession, "create").mockImplementation((...given) => {
    readers = Array.from({ length: 4 }, () => open(pipe, "r"));
    return create(...given);
  });
  while (readers.length === 0) await decoder.search(feeds, asked);
  spy.mockRestore();
  for (let use = 0; use < 20; use++) await decoder.search(feeds, asked);
  const resident = () => decoder.residents.sessionFor(fitted(trie, usual.layout));
  const early = resident();
  const writer = openSync(pipe, "w");
  for (const reader of readers) await (await reader).close();
  closeSync(writer);
  expect(early).toBeUndefined();
  await expect.poll(resident).toBeDefined();
  await decoder.release();
});

test("only large tries in steady use get a session, and every session is released", async () => {
  const [compiled, released] = [[], []];
  const residents = new ResidentTries(async (trie) => {
    compiled.push(trie.items.length);
    return { release: async () => released.push(trie.items.length) };
  });
  const use = (trie, times) => Array.from({ length: times }, () => residents.sessionFor(trie));
  use(trieOf(50), 2 * usesBeforeCompiling);
  use(trieOf(4_000), usesBeforeCompiling - 1);
  const sizes = [3_001, 3_002, 3_003, 3_004, 3_005];
  for (const size of sizes) use(trieOf(size), usesBeforeCompiling);
  await expect.poll(() => released).toEqual([3_001]);
  await residents.release();
  expect([compiled, released.sort()]).toEqual([sizes, sizes]);
});
