// Sparse matrices, and their product with a dense one.

import { groupBy } from "../group-by.js";
import { Graph } from "./graph.js";
import { indicesBelow, type Matrix, matrixOf, putRows, takeRows, zeroMatrix } from "./matrix.js";
import { add, gather, matmul, reshape } from "./ops.js";
import { compile, type SessionOptions } from "./session.js";

/** CSR layout: row r owns the entries in [offsets[r], offsets[r + 1]). Repeated columns add up. */
export interface SparseMatrix {
  offsets: Int32Array; // [row + 1]
  columns: Int32Array; // [entry]
  values: Float32Array; // [entry]
  columnCount: number;
}

export type EntryVisitor = (row: number, column: number, value: number) => void;

/** `forEachEntry` is called twice, and must name the same entries both times. */
export function buildSparse(
  rowCount: number,
  columnCount: number,
  forEachEntry: (visit: EntryVisitor) => void,
): SparseMatrix {
  const offsets = new Int32Array(rowCount + 1);
  forEachEntry((row) => offsets[row + 1]++);
  for (let row = 0; row < rowCount; row++) offsets[row + 1] += offsets[row];
  const columns = new Int32Array(offsets[rowCount]);
  const values = new Float32Array(offsets[rowCount]);
  const next = offsets.slice();
  forEachEntry((row, column, value) => {
    columns[next[row]] = column;
    values[next[row]++] = value;
  });
  return { offsets, columns, values, columnCount };
}

export function transposeSparse(matrix: SparseMatrix): SparseMatrix {
  const { offsets, columns, values, columnCount } = matrix;
  return buildSparse(columnCount, offsets.length - 1, (visit) => {
    for (let row = 0; row < offsets.length - 1; row++) {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) visit(columns[at], row, values[at]);
    }
  });
}

export interface SparseMultiplier {
  /** A row of the result is the same, bit for bit, whatever the other rows are. */
  multiply(sparse: SparseMatrix, dense: Matrix): Promise<Matrix>;
  release(): Promise<void>;
}

const ENTRIES_PER_RUN = 4096;

/** For dense matrices of `width` columns. */
export async function createSparseMultiplier(
  width: number,
  options: SessionOptions = {},
): Promise<SparseMultiplier> {
  const graph = new Graph();
  const picked = gather(
    graph.input("dense", "float32", ["column", width]),
    graph.input("columns", "int32", ["row", "entry"]),
  );
  const product = matmul(graph.input("values", "float32", ["row", 1, "entry"]), picked);
  const sum = add(graph.input("sum", "float32", ["row", width]), reshape(product, [0, width]));
  // Many small runs that each take the whole dense matrix, which a GPU would have to be sent.
  const session = await compile({ sum }, { ...options, device: "cpu" });

  return {
    async multiply(sparse: SparseMatrix, dense: Matrix): Promise<Matrix> {
      const result = zeroMatrix(sparse.offsets.length - 1, width);
      for (const { rows, start, size } of blocksOf(sparse)) {
        const columns = new Int32Array(rows.length * size);
        const values = new Float32Array(rows.length * size);
        rows.forEach((row, index) => {
          const from = sparse.offsets[row] + start;
          const to = Math.min(from + size, sparse.offsets[row + 1]);
          columns.set(sparse.columns.subarray(from, to), index * size);
          values.set(sparse.values.subarray(from, to), index * size);
        });
        const outputs = await session.run({
          dense,
          columns: { data: columns, shape: [rows.length, size] },
          values: { data: values, shape: [rows.length, 1, size] },
          sum: takeRows(result, rows),
        });
        putRows(result, rows, matrixOf(outputs.sum));
      }
      return result;
    },
    release: (): Promise<void> => session.release(),
  };
}

/** `size` entries of each of some rows, from their entry `start` on, padded with zeros. */
interface Block {
  rows: Int32Array;
  start: number;
  size: number;
}

/** Rows of similar length share a block, and a row that is too long for one run is cut up. */
function* blocksOf({ offsets }: SparseMatrix): Generator<Block> {
  const paddedLength = (row: number): number =>
    8 * Math.ceil((offsets[row + 1] - offsets[row]) / 8);
  const rowsBySize = groupBy(indicesBelow(offsets.length - 1), paddedLength);
  rowsBySize.delete(0);
  for (const [length, all] of rowsBySize) {
    const size = Math.min(length, ENTRIES_PER_RUN);
    const count = Math.floor(ENTRIES_PER_RUN / size);
    for (let first = 0; first < all.length; first += count) {
      const rows = Int32Array.from(all.slice(first, first + count));
      for (let start = 0; start < length; start += size) yield { rows, start, size };
    }
  }
}
