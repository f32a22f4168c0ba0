// A graph is written for one way of storing each level. A decoder compiles a few graphs when it
// starts, and fits every trie to one of those, so no request ever waits for a compiler.

import { memoize } from "../memoize.js";
import { currentDevice } from "../tensor/device.js";
import { indicesBelow } from "../tensor/matrix.js";
import type { Trie, TrieLevel } from "./trie.js";

/** How each level of a trie is stored (see `TrieLevel`). */
export type TrieLayout = ("childList" | "lookupTable" | "onlyChild")[];

/** What one graph can do. The less that is, the faster it runs. */
export interface SearchShape {
  /** With fewer levels than the IDs have, it finds the same items, but not their whole scores. */
  layout: TrieLayout;
  isWeighted: boolean;
  /** Whether it can skip dead edges. Those of the last level need no help from the graph. */
  skipsEdges: boolean;
  /** The child lists that it pads only to the widest node among its beams, and not on the whole level. */
  trimmedLevels?: number[];
}

export function layoutOf({ levels }: Trie): TrieLayout {
  return levels.map(({ offsets, lookupTable }) => {
    if (lookupTable) return "lookupTable";
    return offsets ? "childList" : "onlyChild";
  });
}

/** It can run any search along any trie. */
export function generalShape(depth: number): SearchShape {
  const layout = Array(depth).fill("childList").with(0, "lookupTable");
  return { layout, isWeighted: true, skipsEdges: true };
}

/** For the usual search along a trie such as this one. */
export function usualShape(trie: Trie): SearchShape {
  return { layout: layoutOf(trie), isWeighted: false, skipsEdges: true };
}

/**
 * For a model whose graphs are small, and whose searches mostly only propose items, the fastest
 * first. Those skip the levels that offer no choice, which could change only the items' scores.
 */
export function proposingShapes(whole: Trie, device = currentDevice()): SearchShape[] {
  // A GPU would have to wait for each level's width, and its padding costs next to nothing.
  const trimmedLevels = whole.levels.flatMap((level, at) =>
    device === "cpu" && isUneven(level) ? at : [],
  );
  const usual = { ...usualShape(whole), trimmedLevels };
  const short = { ...usual, layout: usual.layout.filter((kind) => kind !== "onlyChild") };
  return [short, usual].flatMap((shape) => [{ ...shape, skipsEdges: false }, shape]);
}

/** Whether padding all nodes to the widest one is worth the few operations that avoid it. */
function isUneven({ offsets, codes, width, lookupTable }: TrieLevel): boolean {
  return offsets !== undefined && !lookupTable && width > 32 + (2 * codes.length) / offsets.length;
}

export function fits(trie: Trie, layout: TrieLayout): boolean {
  return trie.levels.every(({ offsets, lookupTable }, at) => {
    if (layout[at] === "childList") return true;
    return layout[at] === "lookupTable" ? lookupTable !== undefined : offsets === undefined;
  });
}

const fittedTries = memoize((_: Trie) => new WeakMap<TrieLayout, Trie>());

/** The same trie, stored as a layout says that it `fits`. Its nodes keep their numbers. */
export function fitted(trie: Trie, layout: TrieLayout): Trie {
  const known = fittedTries(trie).get(layout);
  if (known) return known;
  let ownEdges: Int32Array | undefined;
  const levels = layout.map((kind, at): TrieLevel => {
    const { offsets, codes, width } = trie.levels[at];
    if (kind !== "childList") return trie.levels[at];
    if (offsets) return { offsets, codes, width };
    ownEdges ??= indicesBelow(codes.length + 1);
    return { offsets: ownEdges, codes, width };
  });
  const result = { ...trie, levels };
  fittedTries(trie).set(layout, result);
  return result;
}
