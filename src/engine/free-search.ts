// Beam search with no trie, which shows how many of a model's IDs would name no item.

import type { Graph, Value } from "../tensor/graph.js";
import {
  add,
  concat,
  div,
  gatherElements,
  mul,
  reshape,
  sub,
  topK,
  unsqueeze,
} from "../tensor/ops.js";
import type { NextCode } from "./beam-search.js";
import { type CodeTable, codeCountAt } from "./sort.js";

/** The int32 codes [batch, level * beam] of the best IDs, best first. */
export function freeSearchGraph(
  graph: Graph,
  table: Omit<CodeTable, "codes">,
  beamWidth: number,
  nextCode: NextCode,
): Value {
  let scores: Value | undefined;
  let prefix: Value[] = [];
  for (let level = 0; level < table.depth; level++) {
    const codebookSize = codeCountAt(table, level);
    const count = Math.min(beamWidth, codeCountAt(table, 0) * codebookSize ** level);
    const sums = scores ? add(nextCode(prefix), unsqueeze(scores, 2)) : nextCode(prefix);
    const keep = graph.constant(BigInt64Array.of(BigInt(count)));
    const { values, indices } = topK(reshape(sums, ["batch", -1]), keep, count);
    const parents = div(indices, codebookSize);
    const codes = scores ? sub(indices, mul(parents, codebookSize)) : indices;
    prefix = [...prefix.map((earlier) => gatherElements(earlier, parents, 1)), codes];
    scores = values;
  }
  return concat(prefix, 1);
}
