// EASE (Steck 2019): every item as a ridge regression on all the others, solved in closed form.

import { BestItems } from "../../../engine/best-items.js";
import type { Histories } from "../../../models/histories.js";
import type { OnProgress } from "../../../models/learning.js";
import { Graph } from "../../../tensor/graph.js";
import { BLOCK, invertInPlace } from "../../../tensor/inverse.js";
import { type Matrix, zeroMatrix } from "../../../tensor/matrix.js";
import { div, gather, mul, reduceSum } from "../../../tensor/ops.js";
import { compile, floatsOf } from "../../../tensor/session.js";

export const usualRidge = 100;
/** Its memory is the square of this, 600 MB, so only the most popular items are in it. */
const MOST_ITEMS = 12_288;
/** A user's pairs grow as the square of their items. */
const MOST_PER_USER = 3_000;

export interface Ease {
  best(history: Int32Array, count: number, isAllowed: (row: number) => boolean): Promise<number[]>;
  release(): Promise<void>;
}

/** `popular` holds the rows that have events, the most popular first. */
export async function fitEase(
  histories: Histories,
  popular: Int32Array,
  ridge = usualRidge,
  onProgress?: OnProgress,
): Promise<Ease> {
  const rows = popular.subarray(0, MOST_ITEMS);
  const placeOf = new Map(Array.from(rows, (row, place) => [row, place]));
  const placesIn = (items: Int32Array): Int32Array =>
    Int32Array.from(new Set([...items].flatMap((row) => placeOf.get(row) ?? []))).slice(
      -MOST_PER_USER,
    );
  const size = BLOCK * Math.ceil(rows.length / BLOCK);
  const precision = gramOf(histories, size, ridge, placesIn);
  await invertInPlace(precision, { threads: 2, device: "cpu", onProgress });

  const graph = new Graph();
  const ownPrecisions = new Float32Array(size).map((_, at) => precision.data[at * (size + 1)]);
  const diagonal = graph.constant(ownPrecisions, [size]);
  const own = gather(
    graph.input("precision", "float32", [size, size]),
    graph.input("places", "int32", ["item"]),
  );
  const outputs = { scores: mul(reduceSum(own, 0), div(-1, diagonal)) };
  const session = await compile(outputs, { device: "cpu" });
  return {
    async best(history, count, isAllowed): Promise<number[]> {
      const data = placesIn(history);
      if (data.length === 0) return [];
      const scores = floatsOf(
        (await session.run({ precision, places: { data, shape: [data.length] } })).scores,
      );
      const best = new BestItems(count);
      for (let place = 0; place < rows.length; place++) {
        if (scores[place] >= best.floor && isAllowed(rows[place]))
          best.offer(rows[place], scores[place]);
      }
      return best.best().map(({ item }) => item);
    },
    release: (): Promise<void> => session.release(),
  };
}

/** How many users have each two items, with the ridge on the diagonal. */
function gramOf(
  { offsets, items }: Histories,
  size: number,
  ridge: number,
  placesIn: (items: Int32Array) => Int32Array,
): Matrix {
  const gram = zeroMatrix(size, size);
  for (let place = 0; place < size; place++) gram.data[place * (size + 1)] = ridge;
  for (let user = 0; user + 1 < offsets.length; user++) {
    const places = placesIn(items.subarray(offsets[user], offsets[user + 1]));
    for (const a of places) for (const b of places) gram.data[a * size + b]++;
  }
  return gram;
}
