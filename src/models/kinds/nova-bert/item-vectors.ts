// An item has two vectors: one is read in histories, and its target, with attributes, is scored.

import { coOccurrenceVectors } from "../../../semantic-ids/co-occurrence.js";
import type { Fitting } from "../../../semantic-ids/fitting.js";
import { Graph, type Tensor, type Value } from "../../../tensor/graph.js";
import { unitLength } from "../../../tensor/layers.js";
import {
  indicesBelow,
  type Matrix,
  matrixOf,
  putRows,
  takeRows,
  zeroMatrix,
} from "../../../tensor/matrix.js";
import { add, concat, mul, slice } from "../../../tensor/ops.js";
import { quantizeInBlocks, quantizeMatrix } from "../../../tensor/quantized.js";
import { withSession } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import { type Features, slotCount } from "./features.js";
import type { NovaModel } from "./model.js";
import { Network } from "./network.js";
import type { ResolvedSettings } from "./settings.js";

const rowsPerRun = 4_096;

/** With a head start, items that occur with the same others start near each other. Only `knownRows` get a vector. */
export async function startingVectors(
  histories: Histories,
  knownRows: Int32Array,
  itemCount: number,
  { width, headStart }: ResolvedSettings,
  fitting: Fitting,
): Promise<Matrix> {
  const coOccurrence = await coOccurrenceVectors(histories, itemCount, width, fitting);
  const graph = new Graph();
  const given = unitLength(graph.input("coOccurrence", "float32", ["row", coOccurrence.shape[1]]));
  const noise = graph.input("noise", "float32", ["row", width]);
  const widened = slice(concat([given, mul(noise, 0)], 1), 1, 0, width);
  const learned = zeroMatrix(itemCount, width);
  await withSession(
    { vectors: add(mul(widened, headStart ? 0.3 : 0), noise) },
    {},
    async (session) => {
      for (let first = 0; first < knownRows.length; first += rowsPerRun) {
        const rows = knownRows.subarray(first, first + rowsPerRun);
        const data = fitting.random.noise(rows.length * width, 0.15 * width ** -0.5);
        const feeds = {
          coOccurrence: takeRows(coOccurrence, rows),
          noise: { data, shape: [rows.length, width] },
        };
        putRows(learned, rows, matrixOf((await session.run(feeds)).vectors));
      }
    },
  );
  return learned;
}

export function targetInputs(graph: Graph, { attributes }: Features): Value[] {
  return attributes.map(({ slots }, at) => graph.input(`target${at}`, "int32", ["touched", slots]));
}

export function targetFeeds(
  { features, attributeCodes }: Pick<NovaModel, "features" | "attributeCodes">,
  rows: Int32Array,
): Record<string, Tensor> {
  const feeds: Record<string, Tensor> = {};
  const allSlots = slotCount(features);
  let from = 0;
  features.attributes.forEach(({ slots }, at) => {
    const data = new Int32Array(rows.length * slots).map(
      (_, cell) =>
        attributeCodes[rows[Math.floor(cell / slots)] * allSlots + from + (cell % slots)],
    );
    feeds[`target${at}`] = { data, shape: [rows.length, slots] };
    from += slots;
  });
  return feeds;
}

export async function withVectors(
  model: Omit<NovaModel, "vectors" | "targets">,
  learned: Matrix,
): Promise<NovaModel> {
  const [itemCount, width] = learned.shape;
  const graph = new Graph();
  const network = new Network(fixedWeights(graph, model.weights), model.settings, model.features);
  const own = graph.input("learned", "float32", ["touched", width]);
  const computed = network.targets(own, targetInputs(graph, model.features));
  const all = indicesBelow(itemCount);
  const vectors = await quantizeMatrix(learned, unitLength);
  const targets = await quantizeInBlocks(computed, itemCount, (start, end) => {
    const rows = all.subarray(start, end);
    return { learned: takeRows(learned, rows), ...targetFeeds(model, rows) };
  });
  for (const row of all) if (vectors.scales[row] === 0) targets.scales[row] = 0;
  return { ...model, vectors, targets };
}
