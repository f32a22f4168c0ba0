// Loads a model into a thread of its own, so that the event loop stays free while it decodes.

import type { Ranker, RankerOptions } from "../models/ranker.js";
import type { RankingWorker } from "./ranking-worker.js";
import { startThread } from "./thread.js";

export interface RankingThread {
  /** Takes calls at any time, and runs them in turn. */
  ranker: Omit<Ranker, "release">;
  exited: Promise<void>;
  /** Finishes the calls in flight first. */
  stop(): Promise<void>;
}

export async function startRanking(
  bytes: Uint8Array,
  options: RankerOptions,
): Promise<RankingThread> {
  const { call, exited, stop } = startThread<RankingWorker>("ranking-worker.js");
  try {
    await call.load(bytes, options);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    ranker: call,
    exited,
    async stop(): Promise<void> {
      if (!call.$closed) await call.release();
      await stop();
    },
  };
}
