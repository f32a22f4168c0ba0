// A request's dead edges in a view. What the view's own masked items cause is found only once.

import { groupBy } from "../group-by.js";
import { memoize } from "../memoize.js";
import { type DeadEdge, findDeadEdges } from "./dead-edges.js";
import type { TrieView } from "./live-tries.js";

const sharedBy = memoize(({ trie, masked }: TrieView) => ({
  deadEdges: findDeadEdges(trie, masked.values()),
  byFirstCode: groupBy(masked.values(), (codes) => codes[0]),
}));

/** `own` has the codes of items of the trie that the view does not mask. An edge may come twice. */
export function deadEdgesIn(view: TrieView, own: Uint16Array[]): DeadEdge[][] {
  const { deadEdges, byFirstCode } = sharedBy(view);
  // Items can empty a prefix together only if they start alike.
  const firstCodes = new Set(own.map((codes) => codes[0]));
  const near = [...firstCodes].flatMap((code) => byFirstCode.get(code) ?? []);
  return findDeadEdges(view.trie, own.concat(near)).map((dead, at) => dead.concat(deadEdges[at]));
}
