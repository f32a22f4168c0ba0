// A small prefix tree of the items that became eligible after a view's trie was built.

import { memoize } from "../memoize.js";
import type { TrieView } from "./live-tries.js";
import type { CodeTable } from "./sort.js";
import { findEdge } from "./trie.js";

export interface AddedPrefix {
  /** The same prefix in the view's trie, if it is there. */
  node?: number;
  /** The added items that start with it. */
  items: number[];
  /** By code. */
  children: Map<number, AddedPrefix>;
}

/** The root of the tree, which stands for the empty prefix. */
export const addedPrefixesOf = memoize((view: TrieView, { codes, depth }: CodeTable) => {
  const root: AddedPrefix = { node: 0, items: view.added, children: new Map() };
  for (const item of view.added) {
    let parent = root;
    for (const [at, level] of view.trie.levels.entries()) {
      const code = codes[item * depth + at];
      let prefix = parent.children.get(code);
      if (!prefix) {
        const edge = parent.node === undefined ? undefined : findEdge(level, parent.node, code);
        const isInTrie = edge !== undefined && level.codes[edge] === code;
        prefix = { node: isInTrie ? edge : undefined, items: [], children: new Map() };
        parent.children.set(code, prefix);
      }
      prefix.items.push(item);
      parent = prefix;
    }
  }
  return root;
});
