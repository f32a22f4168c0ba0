// Trains a model in a thread of its own, which can be stopped between two steps.

import type {
  CodeReport,
  ItemPage,
  TrainedModel,
  TrainingData,
  TrainingMonitor,
} from "../models/learning.js";
import type { ModelBytes } from "../models/model-file.js";
import { startThread, type Thread } from "../models/threads/thread.js";
import type { Fitted, RankerTask } from "./ranker/replay-and-fit.js";

export interface TrainingTask {
  kind: string;
  settings: Record<string, unknown>;
  data: TrainingData & { itemNumbers: Int32Array; otherCount: number };
}

export interface TrainedFile extends TrainedModel {
  kind: string;
  bytes: ModelBytes;
}

/** `canceled` is shared memory, since the thread reads no message while it computes. */
export interface TrainingThread {
  train(task: TrainingTask, canceled: Int32Array): Promise<TrainedFile>;
  tokenize(task: Omit<TrainingTask, "kind">, canceled: Int32Array): Promise<FittedTokenizer>;
  fitRanker(task: RankerTask, canceled: Int32Array): Promise<Fitted | undefined>;
}

export interface TrainingListener extends Pick<TrainingMonitor, "report"> {
  /** The next of the items that the task only counts. Undefined after the last. */
  otherItems(): Promise<ItemPage | undefined>;
}

export type TrainingOptions = Partial<Pick<TrainingMonitor, "report">> & { signal?: AbortSignal };

export interface FittedTokenizer {
  bytes: Uint8Array;
  codes: CodeReport;
}

export async function inThread<Result>(
  work: (thread: Thread<TrainingThread>["call"], canceled: Int32Array) => Promise<Result>,
  { report, signal }: TrainingOptions,
  otherItems?: TrainingListener["otherItems"],
): Promise<Result> {
  signal?.throwIfAborted();
  const thread = startThread<TrainingThread>("training/thread-main.js", {
    report: report ?? (() => {}),
    otherItems,
  });
  const canceled = new Int32Array(new SharedArrayBuffer(4));
  const cancel = (): void => void Atomics.store(canceled, 0, 1);
  signal?.addEventListener("abort", cancel);
  try {
    return await work(thread.call, canceled);
  } finally {
    signal?.removeEventListener("abort", cancel);
    await thread.stop();
    // The signal's own reason says more than the thread's error.
    signal?.throwIfAborted();
  }
}
