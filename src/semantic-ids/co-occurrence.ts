// Vectors that are near each other for items that occur with the same other items in histories.

import type { Matrix } from "../tensor/matrix.js";
import { buildSparse, createSparseMultiplier, type SparseMatrix } from "../tensor/sparse.js";
import type { Fitting } from "./fitting.js";
import { truncatedSvd } from "./svd.js";

/** Events at most this far apart in a history occur together. */
const REACH = 3;

/** CSR layout: sequence s is items[offsets[s]] up to items[offsets[s + 1]]. */
export interface Sequences {
  offsets: Int32Array;
  items: Int32Array;
}

/** Returns [item, at most `width`], not normalized. An item with no events gets zeros. */
export async function coOccurrenceVectors(
  sequences: Sequences,
  itemCount: number,
  width: number,
  fitting: Fitting,
): Promise<Matrix> {
  const pairs = countPairs(sequences, itemCount);
  const basis = await truncatedSvd(pairs, width, fitting);
  const multiplier = await createSparseMultiplier(basis.shape[1], fitting);
  return multiplier.multiply(pairs, basis).finally(() => multiplier.release());
}

function countPairs({ offsets, items }: Sequences, itemCount: number): SparseMatrix {
  const counts = new Int32Array(itemCount);
  for (const item of items) counts[item]++;
  return buildSparse(itemCount, itemCount, (visit) => {
    // Each item is paired with itself, so that two items that only occur together come out alike.
    for (const [item, count] of counts.entries()) if (count > 0) visit(item, item, 1);
    for (let sequence = 0; sequence < offsets.length - 1; sequence++) {
      for (let later = offsets[sequence]; later < offsets[sequence + 1]; later++) {
        for (let at = Math.max(offsets[sequence], later - REACH); at < later; at++) {
          const [a, b] = [items[at], items[later]];
          const weight = 1 / Math.sqrt((later - at) * counts[a] * counts[b]);
          visit(a, b, weight);
          visit(b, a, weight);
        }
      }
    }
  });
}
