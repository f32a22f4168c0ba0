// The thread that holds one model and its tries.

import type { TrieCacheStats, TrieReport } from "../../engine/live-tries.js";
import type { TraceLevel } from "../../engine/trace.js";
import { onDeviceLoss } from "../../tensor/device-loss.js";
import { releaseWebGpu } from "../../tensor/webgpu-session.js";
import { modelKind } from "../kinds.js";
import { readModelFile } from "../model-file.js";
import type {
  Ranker,
  RankerOptions,
  Ranking,
  RankOptions,
  RankQuery,
  TraceRequest,
} from "../ranker.js";
import { EligibleReceiver, type PackedEligible } from "./eligible-transfer.js";
import { connectToMainThread } from "./thread.js";

export interface RankingWorker
  extends Omit<
    Required<Ranker>,
    "rank" | "trace" | "reportTrie" | "generateFreely" | "detailCount" | "trieCacheStats"
  > {
  trieCacheStats(): TrieCacheStats[];
  rank(eligible: PackedEligible, options: RankOptions, queries: RankQuery[]): Promise<Ranking[]>;
  reportTrie(eligible: PackedEligible): Promise<TrieReport | undefined>;
  trace(
    catalog: PackedEligible,
    eligible: PackedEligible,
    request: TraceRequest,
  ): Promise<TraceLevel[] | undefined>;
  generateFreely(catalog: PackedEligible, histories: number[][]): Promise<number[][][]>;
  /** Gives the ranker's `detailCount`. */
  load(bytes: Uint8Array, options: RankerOptions): Promise<number>;
}

const receiver = new EligibleReceiver();
let ranker: Ranker;
let queue: Promise<unknown> = Promise.resolve();

function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

// Calls that are waiting fail first, each with the cause. The next request starts a new thread.
onDeviceLoss(async () => {
  await inTurn(releaseWebGpu);
  setImmediate(() => process.exit());
});

connectToMainThread({
  async load(bytes, options): Promise<number> {
    const file = readModelFile(bytes);
    try {
      ranker = await inTurn(() => modelKind(file.kind).load(file, options));
      return ranker.detailCount ?? 0;
    } catch (error) {
      await releaseWebGpu();
      throw error;
    }
  },
  rank: (eligible, ...rest) => inTurn(() => ranker.rank(receiver.unpack(eligible), ...rest)),
  updateItems: (items) => inTurn(async () => ranker.updateItems?.(items)),
  removeItems: (items) => inTurn(async () => ranker.removeItems?.(items)),
  semanticIds: (items) => inTurn(async () => ranker.semanticIds?.(items) ?? []),
  reportTrie: (packed) =>
    inTurn(async () => {
      const eligible = receiver.unpack(packed);
      return ranker.reportTrie?.(eligible);
    }),
  trace: (all, some, request) =>
    inTurn(async () => {
      const [catalog, eligible] = [receiver.unpack(all), receiver.unpack(some)];
      return ranker.trace?.(catalog, eligible, request);
    }),
  generateFreely: (packed, histories) =>
    inTurn(async () => {
      const catalog = receiver.unpack(packed);
      return (await ranker.generateFreely?.(catalog, histories)) ?? [];
    }),
  trieCacheStats: () => (ranker.trieCacheStats ? [ranker.trieCacheStats()] : []),
  release: () => inTurn(() => ranker.release()),
} satisfies RankingWorker);
