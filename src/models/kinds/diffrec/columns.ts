// DiffRec reads a history as one long vector, with a column for each item that had events.

import { coOccurrenceVectors } from "../../../semantic-ids/co-occurrence.js";
import type { Fitting } from "../../../semantic-ids/fitting.js";
import { fitCodebooks, nearestCenter } from "../../../semantic-ids/residual-k-means.js";
import { Graph } from "../../../tensor/graph.js";
import { unitLength } from "../../../tensor/layers.js";
import {
  indicesBelow,
  type Matrix,
  matrixOf,
  takeRows,
  zeroMatrix,
} from "../../../tensor/matrix.js";
import { intsOf, runOnce } from "../../../tensor/session.js";
import type { Histories } from "../../histories.js";
import type { Columns } from "./model.js";
import type { ResolvedSettings } from "./settings.js";

const [coOccurrenceWidth, mostFitted] = [32, 32_768];

/** Clusters the items of `rows` by which other items they occur with. Empty clusters are dropped. */
export async function clusterColumns(
  histories: Histories,
  rows: Int32Array,
  clusters: number,
  fitting: Fitting,
): Promise<Columns> {
  const itemCount = rows[rows.length - 1] + 1;
  const all = await coOccurrenceVectors(histories, itemCount, coOccurrenceWidth, fitting);
  const graph = new Graph();
  const vectors = unitLength(graph.input("coOccurrence", "float32", ["item", all.shape[1]]));
  const feeds = { coOccurrence: takeRows(all, rows) };
  const points = matrixOf((await runOnce({ vectors }, feeds)).vectors);
  const sample = takeRows(points, fitting.random.sample(rows.length, mostFitted));
  const [centers] = await fitCodebooks(sample, [clusters], fitting);
  const { codes } = nearestCenter(vectors, graph.constant(centers.data, centers.shape));
  const found = intsOf((await runOnce({ codes }, feeds)).codes);
  const members = Array.from(indicesBelow(clusters), (cluster) =>
    rows.filter((_, at) => found[at] === cluster),
  ).filter(({ length }) => length > 0);
  return {
    rows: Int32Array.from(members.flatMap((own) => [...own])),
    clusterSizes: members.map(({ length }) => length),
  };
}

/** [history, column]. An item with no column, for which `columnOf` gives -1, is left out. */
export function historyMatrix(
  histories: ArrayLike<number>[],
  columnOf: (item: number) => number,
  columnCount: number,
  { temporal, oldestWeight }: Pick<ResolvedSettings, "temporal" | "oldestWeight">,
): Matrix {
  const matrix = zeroMatrix(histories.length, columnCount);
  histories.forEach((history, user) => {
    const last = history.length - 1;
    for (let at = 0; at <= last; at++) {
      const column = columnOf(history[at]);
      if (column < 0) continue;
      matrix.data[user * columnCount + column] =
        temporal && at < last ? oldestWeight + (at / last) * (1 - oldestWeight) : 1;
    }
  });
  return matrix;
}
