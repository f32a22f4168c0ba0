// Scores every item that has a column, in one run for a batch of histories.

import { chunk } from "es-toolkit/array";
import { BestItems, type ScoredItem } from "../../../engine/best-items.js";
import { Graph, type Value } from "../../../tensor/graph.js";
import { atLeastTwoRows } from "../../../tensor/matrix.js";
import { add, mul } from "../../../tensor/ops.js";
import { Random } from "../../../tensor/random.js";
import { compile, floatsOf, type Session, type SessionOptions } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import { rowsByItem } from "../../model-file.js";
import { historyMatrix } from "./columns.js";
import { Compressor } from "./compressor.js";
import { Denoiser } from "./denoiser.js";
import type { DiffRecModel } from "./model.js";
import { Schedule } from "./schedule.js";

/** Bounds a run's memory, in numbers of one of its matrices. */
const cellsPerRun = 2 ** 21;

/** The graph takes the input `histories`. Both it and the scores are ["batch", column]. */
export function scoringGraph(model: DiffRecModel): { scores: Value } {
  const { settings, columns } = model;
  const graph = new Graph();
  const weights = fixedWeights(graph, model.weights);
  const histories = graph.input("histories", "float32", ["batch", columns.rows.length]);
  const compressor = settings.latent
    ? new Compressor(weights, columns.clusterSizes, settings)
    : undefined;
  let start = compressor?.encode(histories).means ?? histories;
  const width = Number(start.shape[1]);
  if (settings.corruptionSteps > 0) {
    // The same noise for every request, so that pages and replicas agree.
    const random = new Random(settings.seed);
    const { signal, noise } = new Schedule(settings).corruption(settings.corruptionSteps);
    const drawn = graph.constant(new Float32Array(width).map(() => random.normal()));
    start = add(mul(start, signal), mul(drawn, noise));
  }
  const end = new Denoiser(weights, settings, width).reverse(start);
  return { scores: compressor?.decode(end) ?? end };
}

export class Scorer {
  private readonly columnOf: Int32Array; // [item]

  private constructor(
    private readonly model: DiffRecModel,
    private readonly items: Int32Array,
    private readonly session: Session,
  ) {
    this.columnOf = rowsByItem(items);
  }

  /** `items` gives each column's item, by the numbers that histories and results use. */
  static async compile(
    model: DiffRecModel,
    items: Int32Array,
    options?: SessionOptions,
  ): Promise<Scorer> {
    return new Scorer(model, items, await compile(scoringGraph(model), options));
  }

  async best(
    histories: ArrayLike<number>[],
    count: number,
    allowedFor: (history: number) => (item: number) => boolean,
  ): Promise<ScoredItem[][]> {
    const { items, model, session } = this;
    const columnOf = (item: number): number => this.columnOf[item] ?? -1;
    const lists: ScoredItem[][] = [];
    for (const some of chunk(histories, Math.ceil(cellsPerRun / items.length))) {
      const matrix = historyMatrix(some, columnOf, items.length, model.settings);
      const scores = floatsOf((await session.run({ histories: atLeastTwoRows(matrix) })).scores);
      for (let start = 0; start < some.length * items.length; start += items.length) {
        const best = new BestItems(count);
        best.offerAll(items, scores.subarray(start), allowedFor(lists.length));
        lists.push(best.best());
      }
    }
    return lists;
  }

  release(): Promise<void> {
    return this.session.release();
  }
}
