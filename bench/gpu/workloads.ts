// The work that a GPU is compared on. Each is opened on the process's device of that moment.

import { Bitmap } from "../../src/engine/bitmap.js";
import { findDeadEdges } from "../../src/engine/dead-edges.js";
import { buildTrie } from "../../src/engine/trie.js";
import { noHistories } from "../../src/models/histories.js";
import { createLearner } from "../../src/models/kinds/generative/fit-network.js";
import {
  parseGenerativeSettings,
  resolveSettings,
} from "../../src/models/kinds/generative/settings.js";
import { layoutOf } from "../../src/models/kinds/generative/steps.js";
import { type ExportSource, readExport } from "../../src/models/kinds/imported/read-export.js";
import { loadImported } from "../../src/models/kinds/imported/serving.js";
import { currentDevice } from "../../src/tensor/device.js";
import { indicesBelow } from "../../src/tensor/matrix.js";
import { Random } from "../../src/tensor/random.js";
import { beamWidth, decoderAlong, defaultModel, randomIds } from "../engine/subjects.js";

export interface Workload {
  /** Gives the numbers that two devices must agree on, the first time. */
  run(): Promise<number[]>;
  release(): Promise<void>;
}

/** Only scores are compared, since rounding may swap two items whose scores are all but equal. */
export async function search(itemCount: number, batch: number): Promise<Workload> {
  const shape = { depth: 4, codebookSize: 256 };
  const trie = buildTrie(indicesBelow(itemCount), randomIds(itemCount, shape));
  const subject = defaultModel(shape, batch);
  const decoder = await decoderAlong(trie, subject, { device: currentDevice() });
  const deadEdges = Array(batch).fill(findDeadEdges(trie, []));
  const asked = { trie, beamWidth, levelWeights: [1, 1, 1, 1], deadEdges };
  return {
    run: async () =>
      (await decoder.search(subject.feeds, asked)).found.flatMap(({ scores }) =>
        scores.slice(0, 10),
      ),
    release: () => decoder.release(),
  };
}

export async function importedSearch(source: ExportSource): Promise<Workload> {
  const { model, ids } = await readExport(source);
  const itemNumbers = indicesBelow(ids.length);
  const served = await loadImported(
    { kind: "imported", model, itemNumbers },
    { trieCacheBytes: 2 ** 30 },
  );
  const eligible = { key: "all", items: new Bitmap(itemNumbers), catalogVersion: 0 };
  const history = [...itemNumbers.subarray(0, 20)];
  const options = { count: 10, beamWidth: 20, strategy: "BEAM" } as const;
  return {
    async run(): Promise<number[]> {
      const [{ entries }] = await served.recommend(eligible, options, [{ history, masked: [] }]);
      return entries.map(({ score }) => score);
    },
    release: () => served.release(),
  };
}

/** The default network at the size that it has on Amazon Beauty, on one batch of random events. */
export async function trainingStep(): Promise<Workload> {
  const [itemCount, users, length, contentWidth] = [12_000, 200, 9, 256];
  const random = new Random(1);
  const items = new Int32Array(users * length).map(() => random.below(itemCount));
  const [zeros, unknown] = [
    new Int32Array(items.length),
    new Float32Array(items.length).fill(Number.NaN),
  ];
  const histories = {
    ...noHistories,
    offsets: indicesBelow(users + 1).map((user) => user * length),
    items,
    seconds: new Float64Array(items.length),
    types: zeros,
    orders: zeros,
    ratings: unknown,
    typeNames: ["view"],
  };
  const content = {
    data: random.noise(itemCount * contentWidth, 1),
    shape: [itemCount, contentWidth],
  };
  const learner = await createLearner(
    { content, eventCounts: new Int32Array(itemCount).fill(1), layout: layoutOf(histories) },
    histories,
    resolveSettings(parseGenerativeSettings({}), itemCount, 200_000),
    random,
    { threads: 2 },
  );
  const [step] = learner.epoch(histories);
  let isFirst = true;
  return {
    async run(): Promise<number[]> {
      // The second loss shows whether the first step changed the weights alike.
      const losses = [await step.run(0.002), ...(isFirst ? [await step.run(0.002)] : [])];
      isFirst = false;
      return losses;
    },
    release: () => learner.release(),
  };
}
