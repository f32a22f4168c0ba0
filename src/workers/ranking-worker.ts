// The thread that holds one model and its tries.

import { Bitmap } from "../engine/bitmap.js";
import type { EligibleItems } from "../engine/live-tries.js";
import { modelKind } from "../models/kinds.js";
import { readModelFile } from "../models/model-file.js";
import type { Ranker, RankerOptions } from "../models/ranker.js";
import { onDeviceLoss } from "../tensor/device-loss.js";
import { releaseWebGpu } from "../tensor/webgpu-session.js";
import { connectToMainThread } from "./thread.js";

export interface RankingWorker extends Ranker {
  load(bytes: Uint8Array, options: RankerOptions): Promise<void>;
}

let ranker: Ranker;
let queue: Promise<unknown> = Promise.resolve();

function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(work);
  queue = result.catch(() => {});
  return result;
}

/** A cloned bitmap has its words but not its methods. */
function revived(eligible: EligibleItems): EligibleItems {
  return { ...eligible, items: Bitmap.fromWords(eligible.items.words) };
}

// Calls that are waiting fail first, each with the cause. The next request starts a new thread.
onDeviceLoss(async () => {
  await inTurn(releaseWebGpu);
  setImmediate(() => process.exit());
});

connectToMainThread({
  async load(bytes, options): Promise<void> {
    const file = readModelFile(bytes);
    try {
      ranker = await inTurn(() => modelKind(file.kind).load(file, options));
    } catch (error) {
      await releaseWebGpu();
      throw error;
    }
  },
  rank: (eligible, ...rest) => inTurn(() => ranker.rank(revived(eligible), ...rest)),
  updateItems: (items) => inTurn(() => ranker.updateItems(items)),
  semanticIds: (items) => inTurn(() => ranker.semanticIds(items)),
  reportTrie: (eligible) => inTurn(() => ranker.reportTrie(revived(eligible))),
  release: () => inTurn(() => ranker.release()),
} satisfies RankingWorker);
