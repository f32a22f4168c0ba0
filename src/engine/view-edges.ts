// Finds a request's dead edges in a view. Those that all its requests share are found only once.

import { groupBy } from "../group-by.js";
import { memoize } from "../memoize.js";
import { type DeadEdge, findDeadEdges } from "./dead-edges.js";
import type { TrieView } from "./live-tries.js";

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
