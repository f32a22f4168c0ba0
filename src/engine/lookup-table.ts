// A trie level as a table with a row for each node and a cell for every code. The search then masks
// whole rows of log-probabilities, which is several times faster than gathering each child.

// The score of a code that leads to no item. Not minus infinity, which WebGPU shaders need not
// support. Scores are never above zero and edges never below, so min(score, cell) applies the mask.
export const impossible = -(2 ** 100);

// A float holds every whole number up to this.
const mostEdges = 2 ** 24;
const smallCells = 2 ** 18;

/** A small table is worth it even if it is mostly empty; a large one must be half full. */
export function isWorthLookupTable(
  offsets: Int32Array,
  width: number,
  codebookSize: number,
): boolean {
  const [cells, edges] = [(offsets.length - 1) * codebookSize, offsets[offsets.length - 1]];
  return width > codebookSize / 6 && edges <= mostEdges && cells <= Math.max(smallCells, 2 * edges);
}

/** [node, code]: the edge's number, or `impossible` where the node has no such child. */
export function lookupTableOf(
  offsets: Int32Array,
  codes: Uint16Array,
  codebookSize: number,
): Float32Array {
  const rows = new Float32Array((offsets.length - 1) * codebookSize).fill(impossible);
  for (let node = 0; node + 1 < offsets.length; node++) {
    for (let edge = offsets[node]; edge < offsets[node + 1]; edge++) {
      rows[node * codebookSize + codes[edge]] = edge;
    }
  }
  return rows;
}
