// An item is masked if it is in the trie but this request must not get it. An edge is dead if it
// leads only to masked items. The search skips dead edges, so that no beam is wasted on one.

import { groupBy } from "../group-by.js";
import { memoize } from "../memoize.js";
import type { TrieView } from "./live-tries.js";
import { findEdge, startOf, type Trie } from "./trie.js";

export interface DeadEdge {
  node: number;
  edge: number;
}

/**
 * Takes the codes of distinct items of the trie, and gives each level's dead edges. Those under
 * another dead edge are left out: no beam can get there.
 */
export function findDeadEdges(trie: Trie, maskedCodes: Iterable<ArrayLike<number>>): DeadEdge[][] {
  const { levels, runs } = trie;
  const parents = levels.map(() => new Map<number, number>());
  let losses = new Map<number, number>();
  for (const codes of maskedCodes) {
    let node = 0;
    levels.forEach((level, depth) => {
      const edge = findEdge(level, node, codes[depth]);
      parents[depth].set(edge, node);
      node = edge;
    });
    losses.set(node, (losses.get(node) ?? 0) + 1);
  }

  const deadEdges: DeadEdge[][] = [];
  for (let depth = levels.length - 1; depth >= 0; depth--) {
    const { offsets } = levels[depth];
    const below = depth + 1 < levels.length ? levels[depth + 1].offsets : runs;
    const dead: DeadEdge[] = [];
    const parentLosses = new Map<number, number>();
    for (const [edge, node] of parents[depth]) {
      if (losses.get(edge) !== countOf(below, edge)) continue;
      dead.push({ node, edge });
      parentLosses.set(node, (parentLosses.get(node) ?? 0) + 1);
    }
    deadEdges[depth] = dead.filter(
      ({ node }) => depth === 0 || parentLosses.get(node) !== countOf(offsets, node),
    );
    losses = parentLosses;
  }
  return deadEdges;
}

/** The dead edges that all requests of a view share are found only once. */
const sharedBy = memoize(({ trie, masked }: TrieView) => ({
  deadEdges: findDeadEdges(trie, masked.values()),
  byFirstCode: groupBy(masked.values(), (codes) => codes[0]),
}));

/** `own` has the codes of the items that only this request masks. An edge may be listed twice. */
export function deadEdgesIn(view: TrieView, own: Uint16Array[]): DeadEdge[][] {
  const { deadEdges, byFirstCode } = sharedBy(view);
  // The view's masked items can add to the request's only where they have the same first code.
  const firstCodes = new Set(own.map((codes) => codes[0]));
  const near = [...firstCodes].flatMap((code) => byFirstCode.get(code) ?? []);
  return findDeadEdges(view.trie, own.concat(near)).map((dead, at) => dead.concat(deadEdges[at]));
}

function countOf(offsets: Int32Array | undefined, node: number): number {
  return startOf(offsets, node + 1) - startOf(offsets, node);
}
