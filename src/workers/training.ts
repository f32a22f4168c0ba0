// Trains a model in a thread of its own, which can be stopped between two steps.

import type { TrainedModel, TrainingData, TrainingProgress } from "../models/training.js";
import { startThread } from "./thread.js";
import type { TrainingWorker } from "./training-worker.js";

export interface TrainingTask {
  kind: string;
  settings: Record<string, unknown>;
  data: TrainingData & { itemNumbers: Int32Array };
}

export interface TrainedFile extends TrainedModel {
  kind: string;
  bytes: Uint8Array;
}

export interface TrainingListener {
  report(progress: TrainingProgress): void;
}

export type TrainingOptions = Partial<TrainingListener> & { signal?: AbortSignal };

export async function trainInThread(
  task: TrainingTask,
  { report, signal }: TrainingOptions = {},
): Promise<TrainedFile> {
  signal?.throwIfAborted();
  const thread = startThread<TrainingWorker>("training-worker.js", {
    report: report ?? (() => {}),
  });
  const canceled = new Int32Array(new SharedArrayBuffer(4));
  const cancel = (): void => void Atomics.store(canceled, 0, 1);
  signal?.addEventListener("abort", cancel);
  try {
    return await thread.call.train(task, canceled);
  } finally {
    signal?.removeEventListener("abort", cancel);
    await thread.stop();
    // The signal's own reason says more than the thread's error.
    signal?.throwIfAborted();
  }
}
