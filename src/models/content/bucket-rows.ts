// Gives unknown terms a direction in the content space, so that every title has a place of its own.

import { bucketCount } from "../../search/unknown-terms.js";
import type { Matrix } from "../../tensor/matrix.js";
import type { Random } from "../../tensor/random.js";
import { buildSparse, type SparseMatrix } from "../../tensor/sparse.js";

/** A bucket's direction is the sum of one random row from each of two groups, which saves a row for each. */
const groupSize = Math.ceil(Math.sqrt(bucketCount));
/** Short, so that they decide only where an item has no known term. */
const rowLength = 0.05;

export function withBucketRows({ data, shape: [terms, width] }: Matrix, random: Random): Matrix {
  const all = new Float32Array((terms + 2 * groupSize) * width);
  all.set(data);
  all.set(random.noise(2 * groupSize * width, rowLength / Math.sqrt(width)), data.length);
  return { data: all, shape: [terms + 2 * groupSize, width] };
}

/** From the columns of terms and buckets to the rows of a basis. With `hasRows` false, buckets are left out. */
export function toBasisRows(weighted: SparseMatrix, terms: number, hasRows = true): SparseMatrix {
  const { offsets, columns, values } = weighted;
  return buildSparse(offsets.length - 1, terms + (hasRows ? 2 * groupSize : 0), (visit) => {
    for (let row = 0; row + 1 < offsets.length; row++) {
      for (let at = offsets[row]; at < offsets[row + 1]; at++) {
        const bucket = columns[at] - terms;
        if (bucket < 0) visit(row, columns[at], values[at]);
        else if (hasRows) {
          visit(row, terms + (bucket % groupSize), values[at]);
          visit(row, terms + groupSize + Math.floor(bucket / groupSize), values[at]);
        }
      }
    }
  });
}
