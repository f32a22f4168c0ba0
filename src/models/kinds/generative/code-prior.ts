// How often each code follows each prefix, by counting. It is added to the network's logits, so the
// network need not memorize which IDs exist, and learns only what a history changes.

import { type CodebookSizes, codeCountAt } from "../../../engine/sort.js";
import { memoize } from "../../../memoize.js";
import type { Graph, Value } from "../../../tensor/graph.js";
import { add, gather, mul } from "../../../tensor/ops.js";

/** A code with no events counts as this many. It is above zero, so that every ID has a score. */
const UNSEEN = 0.002;
/** Every prefix with no events shares this node, where all codes are equally likely. */
const UNKNOWN = 0;
const ROOT = 1;
/** Enough for three levels of 256. A deeper level with more goes without a prior. */
const MOST_CELLS = 2 ** 24 + 256;

/** Logits [..., code] for the level after `prefix`. */
export type CodePrior = (prefix: readonly Value[]) => Value;

interface Tables {
  logits: Float32Array[]; // [node, code] for each level
  children: Int32Array[]; // [node * code] for each level but the last
}

// One model is written into several graphs, which share these.
const tablesOf = memoize(countCodes);

export function codePrior(
  graph: Graph,
  codes: Int32Array, // [row, level]
  eventCounts: Int32Array, // [row]
  sizes: CodebookSizes,
): CodePrior {
  const sizeAt = (level: number): number => codeCountAt(sizes, level);
  const tables = tablesOf(codes, eventCounts, sizeAt(0), sizeAt(1));
  const logits = tables.logits.map((table, at) =>
    graph.constant(table, [table.length / sizeAt(at), sizeAt(at)]),
  );
  const children = tables.children.map((table) => graph.constant(table));
  return (prefix: readonly Value[]): Value => {
    if (prefix.length >= logits.length) return graph.scalar(0);
    let node = graph.scalar(ROOT, "int32");
    for (const [level, code] of prefix.entries()) {
      node = gather(children[level], add(mul(node, sizeAt(level)), code));
    }
    return gather(logits[prefix.length], node);
  };
}

function countCodes(
  codes: Int32Array,
  eventCounts: Int32Array,
  firstSize: number,
  laterSize: number,
): Tables {
  const levels = codes.length / eventCounts.length;
  const nodeOfRow = new Int32Array(eventCounts.length).fill(ROOT);
  const { logits, children }: Tables = { logits: [], children: [] };
  for (
    let level = 0, nodes = ROOT + 1;
    level < levels && nodes * laterSize <= MOST_CELLS;
    level++
  ) {
    const size = level === 0 ? firstSize : laterSize;
    const edgeOf = (row: number): number => nodeOfRow[row] * size + codes[row * levels + level];
    const counts = new Float32Array(nodes * size);
    for (let row = 0; row < nodeOfRow.length; row++) counts[edgeOf(row)] += eventCounts[row];
    if (level < levels - 1) {
      nodes = UNKNOWN + 1;
      const childOf = new Int32Array(counts.length).fill(UNKNOWN);
      for (let edge = 0; edge < counts.length; edge++)
        if (counts[edge] > 0) childOf[edge] = nodes++;
      for (let row = 0; row < nodeOfRow.length; row++) nodeOfRow[row] = childOf[edgeOf(row)];
      children.push(childOf);
    }
    for (let edge = 0; edge < counts.length; edge++) {
      if (counts[edge] > 0) counts[edge] = Math.log1p(counts[edge] / UNSEEN);
    }
    logits.push(counts);
  }
  return { logits, children };
}
