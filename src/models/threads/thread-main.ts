// The thread that holds one model and its tries.

import { Mutex } from "async-mutex";
import type { TrieCacheStats } from "../../engine/live-tries.js";
import { noteLightWork } from "../../tensor/device.js";
import { onDeviceLoss } from "../../tensor/device-loss.js";
import { releaseWebGpu } from "../../tensor/webgpu-session.js";
import { loadModel } from "../kinds.js";
import { type ModelBytes, readModelFile } from "../model-file.js";
import type { DecodingModel, ServingModel, ServingOptions, TwoStageModel } from "../serving.js";
import { EligibleReceiver, type PackedEligible } from "./eligible-transfer.js";
import { connectToMainThread } from "./thread.js";

/** Which of the interfaces in serving.ts a loaded model has. */
export interface ModelTraits {
  detailCount: number;
  /** Missing unless it is a `DecodingModel`. */
  levels?: number;
  hasRanker: boolean;
  hasAdviser: boolean;
}

export type Verb = Exclude<keyof TwoStageModel, "detailCount" | "levels" | "trieCacheStats">;

export interface ModelThread {
  load(bytes: ModelBytes, options: ServingOptions): Promise<ModelTraits>;
  /** A verb's eligible items come before its other arguments. */
  run(verb: Verb, eligible: PackedEligible[], rest: unknown[]): Promise<unknown>;
  /** Answers at once, even while the model is busy. */
  trieCacheStats(): TrieCacheStats;
}

const receiver = new EligibleReceiver();
const turns = new Mutex();
let model: ServingModel;

// Calls that are waiting fail first, each with the cause. The next request starts a new thread.
onDeviceLoss(async () => {
  await turns.runExclusive(releaseWebGpu);
  setImmediate(() => process.exit());
});

connectToMainThread({
  async load(bytes, options): Promise<ModelTraits> {
    const file = readModelFile(bytes);
    if (file.kind !== "imported") noteLightWork();
    try {
      model = await turns.runExclusive(() => loadModel(file, options));
      const { detailCount, levels } = model as DecodingModel;
      return { detailCount, levels, hasRanker: "rescore" in model, hasAdviser: "suggest" in model };
    } catch (error) {
      await releaseWebGpu();
      throw error;
    }
  },
  run: (verb, packed, rest) =>
    turns.runExclusive(() => {
      const eligible = packed.map((one) => receiver.unpack(one));
      return Reflect.apply((model as Required<TwoStageModel>)[verb], model, [...eligible, ...rest]);
    }),
  trieCacheStats: () => (model as DecodingModel).trieCacheStats(),
} satisfies ModelThread);
