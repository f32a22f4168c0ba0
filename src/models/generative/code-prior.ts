// How often each code follows each prefix, by counting. It is added to the network's logits, so the
// network need not memorize which IDs exist, and learns only what a history changes.

import type { Graph, Value } from "../../tensor/graph.js";
import { add, gather, mul } from "../../tensor/ops.js";
import { LEVELS } from "./model.js";

/** What a code with no events counts for, in events. Above zero, so every ID has a score. */
const UNSEEN = 0.002;
/** Every prefix with no events shares this node, where all codes are equally likely. */
const UNKNOWN = 0;
const ROOT = 1;

/** Logits [..., code] for the level after `prefix`. */
export type CodePrior = (prefix: readonly Value[]) => Value;

export function codePrior(
  graph: Graph,
  codes: Int32Array, // [row, level]
  eventCounts: Int32Array, // [row]
  size: number,
): CodePrior {
  const nodeOfRow = new Int32Array(eventCounts.length).fill(ROOT);
  const logits: Value[] = []; // [node, code] for each level
  const children: Value[] = []; // [node * code] for each level but the last
  for (let level = 0, nodes = ROOT + 1; level < LEVELS; level++) {
    const edges = nodeOfRow.map((node, row) => node * size + codes[row * LEVELS + level]);
    const counts = new Map<number, number>();
    for (const [row, edge] of edges.entries()) {
      if (eventCounts[row] > 0) counts.set(edge, (counts.get(edge) ?? 0) + eventCounts[row]);
    }
    const table = new Float32Array(nodes * size);
    for (const [edge, count] of counts) table[edge] = Math.log1p(count / UNSEEN);
    logits.push(graph.constant(table, [nodes, size]));
    if (level === LEVELS - 1) break;

    const childOf = new Int32Array(nodes * size).fill(UNKNOWN);
    nodes = UNKNOWN + 1;
    for (const edge of counts.keys()) childOf[edge] = nodes++;
    for (const [row, edge] of edges.entries()) nodeOfRow[row] = childOf[edge];
    children.push(graph.constant(childOf, [childOf.length]));
  }

  return (prefix: readonly Value[]): Value => {
    let node = graph.scalar(ROOT, "int32");
    for (const [level, code] of prefix.entries()) {
      node = gather(children[level], add(mul(node, size), code));
    }
    return gather(logits[prefix.length], node);
  };
}
