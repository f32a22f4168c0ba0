// Loads a model into threads of its own, so that the event loop stays free while it decodes.

import type { TrieCacheStats } from "../../engine/live-tries.js";
import type { Ranker, RankerOptions } from "../ranker.js";
import { EligibleSender } from "./eligible-transfer.js";
import { startThread, type Thread } from "./thread.js";
import type { RankingWorker } from "./thread-main.js";

export interface RankingThreads {
  count: number;
  detailCount: number;
  generateFreely: NonNullable<Ranker["generateFreely"]>;
  /** Takes calls at any time. Each thread runs its own in turn. */
  ranker: Omit<Required<Ranker>, "release" | "generateFreely" | "detailCount" | "trieCacheStats">;
  trieCacheStats(): Promise<TrieCacheStats[]>;
  /** Settles when any of them has ended. */
  exited: Promise<void>;
  /** Finishes the calls in flight first. */
  stop(): Promise<void>;
}

/** The threads share the item tables in `bytes`. Each has its own weights and tries. */
export async function startRanking(
  bytes: Uint8Array,
  count: number,
  options: RankerOptions,
): Promise<RankingThreads> {
  const threads = Array.from({ length: count }, () =>
    startThread<RankingWorker>("models/threads/thread-main.js"),
  );
  const loads = await Promise.allSettled(threads.map(({ call }) => call.load(bytes, options)));
  const failure = loads.find((load) => load.status === "rejected");
  if (failure) {
    await Promise.all(threads.map(({ stop }) => stop()));
    throw failure.reason;
  }

  const callsInFlight = threads.map(() => 0);
  const senders = threads.map(() => new EligibleSender());
  const [{ call: first }] = threads;
  return {
    count,
    detailCount: (loads[0] as PromiseFulfilledResult<number>).value,
    generateFreely: (catalog, histories) =>
      first.generateFreely(senders[0].pack(catalog), histories),
    ranker: {
      rank(eligible, rankOptions, queries) {
        const at = callsInFlight.indexOf(Math.min(...callsInFlight));
        callsInFlight[at]++;
        return threads[at].call
          .rank(senders[at].pack(eligible), rankOptions, queries)
          .finally(() => callsInFlight[at]--);
      },
      async updateItems(items): Promise<void> {
        await Promise.all(threads.map(({ call }) => call.updateItems(items)));
      },
      async removeItems(items): Promise<void> {
        await Promise.all(threads.map(({ call }) => call.removeItems(items)));
      },
      trace: (catalog, eligible, request) =>
        first.trace(senders[0].pack(catalog), senders[0].pack(eligible), request),
      semanticIds: (items) => first.semanticIds(items),
      reportTrie: (eligible) => first.reportTrie(senders[0].pack(eligible)),
    },
    trieCacheStats: async () =>
      (await Promise.all(threads.map(({ call }) => call.trieCacheStats()))).flat(),
    exited: Promise.race(threads.map(({ exited }) => exited)),
    async stop(): Promise<void> {
      await Promise.all(threads.map(drainAndStop));
    },
  };
}

async function drainAndStop({ call, stop }: Thread<RankingWorker>): Promise<void> {
  if (!call.$closed) await call.release();
  await stop();
}
