// A request's dead edges in a view. What the view's own masked items cause is found only once.

import { type DeadEdge, findDeadEdges } from "./dead-edges.js";
import type { TrieView } from "./live-tries.js";

interface Shared {
  deadEdges: DeadEdge[][];
  byFirstCode: Map<number, Uint16Array[]>;
}

const sharedOfViews = new WeakMap<TrieView, Shared>();

/** `own` has the codes of items of the trie that the view does not mask. An edge may come twice. */
export function deadEdgesIn(view: TrieView, own: Uint16Array[]): DeadEdge[][] {
  const { deadEdges, byFirstCode } = sharedOfViews.get(view) ?? share(view);
  // Items can empty a prefix together only if they start alike.
  const firstCodes = new Set(own.map((codes) => codes[0]));
  const near = [...firstCodes].flatMap((code) => byFirstCode.get(code) ?? []);
  return findDeadEdges(view.trie, own.concat(near)).map((dead, at) => dead.concat(deadEdges[at]));
}

function share(view: TrieView): Shared {
  const byFirstCode = new Map<number, Uint16Array[]>();
  for (const codes of view.masked.values()) {
    if (!byFirstCode.get(codes[0])?.push(codes)) byFirstCode.set(codes[0], [codes]);
  }
  const shared = { deadEdges: findDeadEdges(view.trie, view.masked.values()), byFirstCode };
  sharedOfViews.set(view, shared);
  return shared;
}
