// Steps 3 and 4 of a list on a model's real threads, with no shop around them.

import { rankCandidates } from "../../src/lists/rank/rank.js";
import { decoder } from "../../src/lists/sources/decoder.js";
import { gatherCandidates } from "../../src/lists/sources/gather.js";
import { model } from "../../src/lists/sources/model.js";
import { pairs } from "../../src/lists/sources/pairs.js";
import { words } from "../../src/lists/sources/words.js";
import { writeModelFile } from "../../src/models/model-file.js";
import { ModelClient } from "../../src/shop/model-client.js";

export async function startModel(file) {
  const client = await ModelClient.start(writeModelFile(file), 1, { trieCacheBytes: 1e7 });
  const searchFor = (options, history) => ({
    sources: [decoder, model, pairs, words],
    options,
    history,
    model: client,
    ranker: options.rescore ? client.ranker : undefined,
  });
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
