import { deepStrictEqual } from "node:assert";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { BestItems } from "../../src/engine/best-items.js";
import { Bitmap, numbersAfter, numbersIn } from "../../src/engine/bitmap.js";
import { deadEdgesIn, findDeadEdges } from "../../src/engine/dead-edges.js";
import { LiveTries } from "../../src/engine/live-tries.js";
import { subtrieInSteps } from "../../src/engine/subtrie.js";
import { buildTrie, finish, startOf } from "../../src/engine/trie.js";

/** Every [item, codes] that a walk from the root reaches. */
function walk(trie, level = 0, node = 0, prefix = []) {
  if (level === trie.levels.length) {
    return [...trie.items.subarray(startOf(trie.runs, node), startOf(trie.runs, node + 1))].map(
      (item) => [item, prefix],
    );
  }
  const { offsets, codes } = trie.levels[level];
  return [...codes.subarray(startOf(offsets, node), startOf(offsets, node + 1))].flatMap(
    (code, slot) => walk(trie, level + 1, startOf(offsets, node) + slot, [...prefix, code]),
  );
}

function randomTable(itemCount, codebookSize) {
  const codes = Uint16Array.from(
    fc.sample(fc.noBias(fc.nat(codebookSize - 1)), { seed: 1, numRuns: 3 * itemCount }),
  );
  return { codes, depth: 3, codebookSize };
}

const codesOf = (table, item) => [...table.codes.subarray(3 * item, 3 * item + 3)];
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

test.each([0, 1, 50, 40_000])(
  "a trie of %i items holds each once, and each prefix once",
  (count) => {
    const table = randomTable(2 * count + 1, 9);
    const items = Int32Array.from(range(0, count), (at) => 2 * at);
    const expected = [...items]
      .map((item) => [item, codesOf(table, item)])
      .sort((a, b) => a[1].join("") - b[1].join(""));
    const trie = buildTrie(items, table);

    expect(walk(trie)).toEqual(expected);
    deepStrictEqual(buildTrie(trie.items, table), trie);
    // In order up to the last item.
    const nearly = Int32Array.of(...trie.items.slice(1), ...trie.items.slice(0, 1));
    deepStrictEqual(buildTrie(nearly, table).levels, trie.levels);
    for (const [level, { offsets, codes, width }] of trie.levels.entries()) {
      expect(codes.length).toBe(
        new Set(expected.map(([, id]) => `${id.slice(0, level + 1)}`)).size,
      );
      expect(width).toBe(Math.max(0, ...offsets.slice(1).map((end, node) => end - offsets[node])));
    }
  },
);

test("a trie cut from a larger one equals the one built from its items", () => {
  const [items, leastToCompact] = [range(0, 200), 1];
  const agrees = fc.property(
    fc.subarray(items),
    fc.constantFrom(2, 8, 256),
    (some, codebookSize) => {
      const table = randomTable(200, codebookSize);
      const whole = buildTrie(Int32Array.from(items), table, leastToCompact);
      expect(
        finish(subtrieInSteps(whole, new Bitmap(some), { codebookSize }, leastToCompact)),
      ).toEqual(buildTrie(Int32Array.from(some), table, leastToCompact));
    },
  );
  fc.assert(agrees, { seed: 8 });
});

const eligibleOf = (items, catalogVersion, key = "set") => ({
  key,
  items: new Bitmap(items),
  catalogVersion,
});

test("a cached trie with its changes always stands for the eligible items and their codes", async () => {
  const step = fc.record({
    items: fc.subarray(range(0, 150)),
    recoded: fc.array(fc.tuple(fc.nat(149), fc.nat(3))),
    // How far a regeneration gets before the next change.
    turns: fc.nat(14),
    key: fc.constantFrom("a", "a", "b", "c"),
  });
  const holds = fc.asyncProperty(fc.array(step), async (steps) => {
    const table = randomTable(150, 4);
    const tries = new LiveTries(table, new Bitmap(range(0, 50)), 1e6);
    for (const [version, { items, recoded, turns, key }] of steps.entries()) {
      for (const [item, code] of recoded) {
        tries.willRecode(item);
        table.codes[3 * item] = code;
      }
      const { trie, added, masked } = tries.view(eligibleOf(items, version, key));
      const inTrie = new Map(walk(trie));
      for (const [item, codes] of masked) expect(inTrie.get(item)).toEqual([...codes]);
      const live = [...inTrie].filter(([item]) => !masked.has(item));
      expect(live).toEqual(live.map(([item]) => [item, codesOf(table, item)]));
      expect([...live.map(([item]) => item), ...added].sort((a, b) => a - b)).toEqual(items);
      for (let turn = 0; turn < turns; turn++) await new Promise(setImmediate);
    }
    tries.clear();
  });
  await fc.assert(holds, { seed: 4, numRuns: 100 });
});

test("a small change is carried beside the trie, which is then regenerated unasked", async () => {
  const tries = new LiveTries(randomTable(100, 4), new Bitmap(range(0, 50)), 1e6);
  const { trie } = tries.view(eligibleOf(range(0, 50), 1));
  const changed = eligibleOf(range(1, 52), 2);

  expect(tries.view(changed).trie).toBe(trie);
  expect(tries.report(changed)).toMatchObject({ builtAtVersion: 1, pendingChanges: 3 });
  await vi.waitFor(
    () => expect(tries.report(changed)).toMatchObject({ builtAtVersion: 2, pendingChanges: 0 }),
    { timeout: 30_000 },
  );
});

test("the same bitmap gets the same view, until an item's codes change", () => {
  const tries = new LiveTries(randomTable(100, 4), new Bitmap(range(0, 50)), 1e6);
  tries.view(eligibleOf(range(0, 50), 1));
  const changed = eligibleOf(range(1, 52), 2);
  const view = tries.view(changed);
  expect(tries.view({ ...changed, catalogVersion: 3 })).toBe(view);
  tries.willRecode(7);
  expect(tries.view(changed).added).toEqual([...view.added, 7]);
  tries.clear();
});

test("a request's dead edges in a view hold all that its items and the view's cause", () => {
  const table = randomTable(40, 3);
  const trie = buildTrie(Int32Array.from(range(0, 40)), table);
  const roles = fc.array(fc.nat(2), { minLength: 40, maxLength: 40 });
  const agrees = fc.property(roles, (role) => {
    const [shared, own] = [0, 1].map((wanted) =>
      range(0, 40).flatMap((item) => (role[item] === wanted ? [codesOf(table, item)] : [])),
    );
    const found = deadEdgesIn({ trie, added: [], masked: new Map(shared.entries()) }, own);
    const alive = walk(trie).filter(([item]) => role[item] === 2);
    for (const [level, dead] of findDeadEdges(trie, [...shared, ...own]).entries()) {
      expect(found[level]).toEqual(expect.arrayContaining(dead));
      const prefixOf = ([, codes]) => `${codes.slice(0, level + 1)}`;
      const prefixes = [...new Set(walk(trie).map(prefixOf))];
      for (const { edge } of found[level])
        expect(alive.map(prefixOf)).not.toContain(prefixes[edge]);
    }
  });
  fc.assert(agrees, { seed: 10 });
});

test("past the memory budget, the trie that was used longest ago goes", () => {
  const tries = new LiveTries(randomTable(100, 4), new Bitmap(range(0, 100)), 10_000);
  const trieOf = (key) => tries.view(eligibleOf(range(0, 100), 1, key)).trie;
  const [first, , , , last] = ["a", "b", "c", "d", "e"].map(trieOf);
  expect(trieOf("e")).toBe(last);
  expect(trieOf("a")).not.toBe(first);
});

test("filters that are used once stop adding to the cache, and leave a reused one in it", () => {
  const tries = new LiveTries(randomTable(100, 4), new Bitmap(range(0, 100)), 1e9);
  const trieOf = (key) => tries.view(eligibleOf(range(0, 100), 1, key)).trie;
  const [once, , reused] = ["once", "reused", "reused"].map(trieOf);
  const sizes = [10_000, 20_000].map((first) => {
    for (const key of range(first, first + 1100)) trieOf(`${key}`);
    return tries.stats.sizeBytes;
  });
  expect(sizes[1]).toBe(sizes[0]);
  expect(trieOf("reused")).toBe(reused);
  expect(trieOf("once")).not.toBe(once);
});

test("the best items are the start of a full sort", () => {
  const agrees = fc.property(
    fc.array(fc.nat(9), { size: "medium" }),
    fc.nat(12),
    (scores, count) => {
      const best = new BestItems(count);
      const scored = scores.map((score, item) => ({ item, score }));
      for (const { item, score } of scored.toReversed()) best.offer(item, score);
      expect(best.best()).toEqual(scored.sort((a, b) => b.score - a.score).slice(0, count));
    },
  );
  fc.assert(agrees, { seed: 5 });
});

test("a bitmap's numbers come out in order, from any point", () => {
  const agrees = fc.property(fc.uniqueArray(fc.nat(300)), fc.nat(300), (numbers, after) => {
    const sorted = numbers.toSorted((a, b) => a - b);
    expect([...numbersIn(new Bitmap(numbers))]).toEqual(sorted);
    expect(numbersAfter(new Bitmap(numbers), after, 3)).toEqual(
      sorted.filter((n) => n > after).slice(0, 3),
    );
  });
  fc.assert(agrees, { seed: 6 });
});

test("a budget too small for the catalog is raised, so that no request builds its trie anew", () => {
  const tries = new LiveTries(randomTable(5_000, 16), new Bitmap(range(0, 5_000)), 1);
  const trieOf = () => tries.view(eligibleOf(range(0, 4_000), 1, "most")).trie;
  expect(trieOf()).toBe(trieOf());
});
