// A wide level's edges as one bit per node and code. The search then masks whole rows of
// log-probabilities, which is several times faster than gathering each child.

/** Codes go in groups of eight. */
export interface DenseRows {
  /** Which codes of the group the node has, lowest code in the lowest bit. */
  bits: Int32Array; // [node, group]
  /** The first of the node's edges in the group. */
  starts: Int32Array; // [node, group]
}

export const groupSize = 8;

/** Both tables together take one byte per node and code. */
export function isWorthDense(offsets: Int32Array, width: number, codebookSize: number): boolean {
  const [nodes, edges] = [offsets.length - 1, offsets[offsets.length - 1]];
  return (
    codebookSize % groupSize === 0 && width > codebookSize / 6 && nodes * codebookSize <= 32 * edges
  );
}

export function denseRowsOf(
  offsets: Int32Array,
  codes: Uint16Array,
  codebookSize: number,
): DenseRows {
  const groups = codebookSize / groupSize;
  const bits = new Int32Array((offsets.length - 1) * groups);
  const starts = new Int32Array(bits.length);
  for (let node = 0; node + 1 < offsets.length; node++) {
    // Backwards, so that a group's first edge is written last. An empty group's is never read.
    for (let edge = offsets[node + 1] - 1; edge >= offsets[node]; edge--) {
      const group = node * groups + (codes[edge] >>> 3);
      bits[group] |= 1 << (codes[edge] & 7);
      starts[group] = edge;
    }
  }
  return { bits, starts };
}
