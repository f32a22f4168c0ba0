// Steps 3 and 4 of a list on a model's real threads, with no shop around them.

import { listKinds } from "../../src/lists/kinds.js";
import { rankCandidates } from "../../src/lists/rank/rank.js";
import { SignalReader } from "../../src/lists/rank/signals.js";
import { gatherCandidates } from "../../src/lists/sources/gather.js";
import { model } from "../../src/lists/sources/model.js";
import { subjectFor } from "../../src/lists/sources/subject.js";
import { noHistories } from "../../src/models/histories.js";
import { writeModelFile } from "../../src/models/model-file.js";
import { Affinities } from "../../src/shop/counts/affinity.js";
import { Counts } from "../../src/shop/counts/counts.js";
import { Shopper } from "../../src/shop/counts/shopper.js";
import { ModelClient } from "../../src/shop/model-client.js";
import { basketsOf, rowsAsItems, Timeline } from "../../src/training/replay/timeline.js";

/** The live counts are those of `histories`, which are in the model's rows. */
export async function startModel(file, histories = noHistories) {
  const client = await ModelClient.start(writeModelFile(file), 1, { trieCacheBytes: 1e7 });
  const baskets = basketsOf(histories);
  const timeline = new Timeline(histories, baskets, 1e6, Array.from(file.itemNumbers, String));
  timeline.advanceTo(baskets.length);
  const counts = new Counts(timeline.events, rowsAsItems).catchUp();
  const affinities = new Affinities(counts);
  function searchFor(options, history) {
    const ranker = options.rescore ? client.ranker : undefined;
    const looks = history.map((item) => ({
      item,
      seconds: Infinity,
      isPurchase: false,
      isInOrder: false,
    }));
    const shopper = new Shopper(looks, [], counts);
    return {
      request: {},
      // With no ranker, popular items would only hide what a model leaves out.
      sources: ranker ? [...listKinds.forYou.sources] : [model],
      options,
      shopper,
      counts,
      affinities,
      trained: ranker && {
        profile: ranker.profile,
        subject: subjectFor(shopper, history, ranker.knowsOrders),
      },
      model: client,
      asking: { history },
      signals: ranker && new SignalReader(ranker.signalNames),
    };
  }
  async function rankOne(eligible, options, { history, masked }) {
    const search = searchFor(options, history);
    const own = new Set(masked.filter((item) => eligible.items.has(item)));
    const pool = { eligible, masked: own, count: options.count };
    return rankCandidates(search, await gatherCandidates(search, pool));
  }
  return {
    searchFor,
    rank: (eligible, options, queries) =>
      Promise.all(queries.map((query) => rankOne(eligible, options, query))),
    update: ({ reworded = [], removed = [] }) => client.update({ reworded, removed }),
    release: () => client.threads.stop(),
  };
}
