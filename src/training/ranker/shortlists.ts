// What the network alone makes of held-out events: each one's query, and its best items.

import { historyFeeds, historyState } from "../../models/kinds/generative/history-input.js";
import type { FirstStage } from "../../models/kinds/generative/model.js";
import { servingNetwork } from "../../models/kinds/generative/network.js";
import type { OnProgress } from "../../models/learning.js";
import { topRows } from "../../models/top-rows.js";
import { Graph } from "../../tensor/graph.js";
import { type Matrix, zeroMatrix } from "../../tensor/matrix.js";
import { takeQuantized } from "../../tensor/quantized.js";
import { floatsOf, withSession } from "../../tensor/session.js";
import { type HeldOut, pastOf, seenBy } from "../validation.js";

const casesPerRun = 256;

export interface Shortlists {
  queries: Matrix; // [case, width]
  lists: Int32Array[];
}

export async function shortlistsOf(
  model: FirstStage,
  { histories, cases }: HeldOut,
  count: number,
  options: { threads: number; onProgress: OnProgress },
): Promise<Shortlists> {
  const { width, historyLength } = model.settings;
  const graph = new Graph();
  const network = servingNetwork(graph, model);
  const query = network.query(historyState(graph, network, model.settings));
  const queries = zeroMatrix(cases.length, width);
  await withSession({ query }, options, async (session) => {
    for (let first = 0; first < cases.length; first += casesPerRun) {
      const pasts = cases.slice(first, first + casesPerRun).map((one) => pastOf(histories, one));
      const feeds = historyFeeds(pasts, historyLength, (rows) =>
        takeQuantized(model.vectors, rows),
      );
      queries.data.set(floatsOf((await session.run(feeds)).query), first * width);
    }
  });
  const seenOf = (at: number): Set<number> => seenBy(histories, cases[at]);
  return { queries, lists: await topRows(queries, model.vectors, count, seenOf, options) };
}
