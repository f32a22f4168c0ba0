// Turns a search along a view's trie into the search that a newly built trie would give, so that no
// page depends on a trie's age. The added items' prefixes compete for each level's places.

import { memoize } from "../memoize.js";
import type { DeadEdge } from "./dead-edges.js";
import type { Found, LevelBeams } from "./decoder.js";
import type { TrieView } from "./live-tries.js";
import type { CodeTable } from "./sort.js";
import { findEdge, itemsOfLeaf, parentOf, type TrieLevel } from "./trie.js";

/** One request. */
export interface ViewSearch {
  view: TrieView;
  table: CodeTable;
  beamWidth: number;
  masked: Set<number>;
  deadEdges: DeadEdge[][]; // [level]
  /** By item, the score of its codes up to this level. */
  scorePrefixes(items: Int32Array, level: number): Promise<Map<number, number>>;
  /** Searches the trie again, with only so many beams on its first levels. */
  searchNarrower(firstWidths: number[]): Promise<Found>;
}

/** A node in a small prefix tree of the items that became eligible after the trie was built. */
interface AddedPrefix {
  /** The same prefix in the view's trie, if it is there. */
  node?: number;
  /** The added items that start with it. */
  items: number[];
  /** By code. */
  children: Map<number, AddedPrefix>;
}

interface Beam {
  score: number;
  /** The place of the beam that it grew from, and its last code. They decide ties, as in the graph. */
  parent: number;
  code: number;
  /** Missing if no item of the trie that the request may get starts this way. */
  node?: number;
  added?: AddedPrefix;
}

/** `first` is the result of searching the trie alone. This adds new items and drops masked ones. */
export async function completeSearch(
  search: ViewSearch,
  first: Found,
): Promise<Omit<Found, "beams">> {
  const { view, table, beamWidth, masked } = search;
  if (view.added.length === 0) {
    const isAllowed = first.items.map((item) => !masked.has(item) && !view.masked.has(item));
    const allowed = (values: number[]): number[] => values.filter((_, at) => isAllowed[at]);
    return { items: allowed(first.items), scores: allowed(first.scores), bound: first.bound };
  }

  let beams: Beam[] = [
    { score: 0, parent: 0, code: 0, node: 0, added: addedPrefixesOf(view, table) },
  ];
  let [inTrie, bound] = [first.beams, -Infinity];
  const widthsInTrie: number[] = [];
  for (const [at, level] of view.trie.levels.entries()) {
    let own = childrenInTrie(beams, level, inTrie[at]);
    // An added prefix displaced a beam whose children took up places here, so search without it.
    if (own.length < inTrie[at].nodes.length && inTrie[at].isCut && widthsInTrie[at - 1] > 0) {
      inTrie = (await search.searchNarrower(widthsInTrie)).beams;
      own = childrenInTrie(beams, level, inTrie[at]);
    }
    const candidates = own.concat(await childrenBesideTrie(search, beams, at));
    candidates.sort((a, b) => b.score - a.score || a.parent - b.parent || a.code - b.code);
    beams = candidates.slice(0, beamWidth);
    if (candidates.length > beamWidth || (inTrie[at].isCut && own.length === beamWidth))
      bound = Math.max(bound, beams[beamWidth - 1].score);
    widthsInTrie.push(beams.filter(({ node }) => node !== undefined).length);
  }

  const [items, scores]: number[][] = [[], []];
  for (const { node, added, score } of beams) {
    const own = node === undefined ? [] : itemsOfLeaf(view.trie, node);
    for (const item of own.filter((one) => !view.masked.has(one)).concat(added?.items ?? [])) {
      if (masked.has(item)) continue;
      items.push(item);
      scores.push(score);
    }
  }
  return { items, scores, bound };
}

/** Those of the graph's beams that grew from one of `parents`. */
function childrenInTrie(parents: Beam[], level: TrieLevel, { nodes, scores }: LevelBeams): Beam[] {
  const places = new Map<number | undefined, number>();
  for (const [place, { node }] of parents.entries()) places.set(node, place);
  const children: Beam[] = [];
  for (const [at, node] of nodes.entries()) {
    const [parent, code] = [places.get(parentOf(level, node)), level.codes[node]];
    if (parent === undefined) continue;
    const added = parents[parent].added?.children.get(code);
    children.push({ score: scores[at], parent, code, node, added });
  }
  return children;
}

/** The children that the graph could not take, since only added items lead through them. */
async function childrenBesideTrie(
  { masked, deadEdges, scorePrefixes }: ViewSearch,
  parents: Beam[],
  level: number,
): Promise<Beam[]> {
  const dead = new Set(deadEdges[level].map(({ edge }) => edge));
  const children: Required<Omit<Beam, "score" | "node">>[] = [];
  for (const [parent, beam] of parents.entries()) {
    for (const [code, added] of beam.added?.children ?? []) {
      const isLive = beam.node !== undefined && added.node !== undefined && !dead.has(added.node);
      if (!isLive && added.items.some((item) => !masked.has(item)))
        children.push({ parent, code, added });
    }
  }
  if (children.length === 0) return [];
  const examples = Int32Array.from(children, ({ added }) => added.items[0]);
  const scores = await scorePrefixes(examples, level);
  return children.map((child, at) => ({ ...child, score: scores.get(examples[at]) as number }));
}

/** The root of the tree, which stands for the empty prefix. */
const addedPrefixesOf = memoize((view: TrieView, { codes, depth }: CodeTable) => {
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
