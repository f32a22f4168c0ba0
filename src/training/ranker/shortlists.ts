// What the network alone makes of some questions: each one's query, and its best items.

import type { Histories } from "../../models/histories.js";
import { historyFeeds, historyState } from "../../models/kinds/generative/history-input.js";
import type { TrainedNetwork } from "../../models/kinds/generative/model.js";
import { servingNetwork } from "../../models/kinds/generative/network.js";
import type { OnProgress } from "../../models/learning.js";
import { topRows } from "../../models/top-rows.js";
import { Graph } from "../../tensor/graph.js";
import { type Matrix, zeroMatrix } from "../../tensor/matrix.js";
import { takeQuantized } from "../../tensor/quantized.js";
import { floatsOf, withSession } from "../../tensor/session.js";
import type { Question } from "../replay/tasks.js";
import { askingOf } from "./questions.js";

const questionsPerRun = 256;

export interface Shortlists {
  queries: Matrix; // [question, width]
  lists: Int32Array[];
}

export async function shortlistsOf(
  model: TrainedNetwork,
  histories: Histories,
  questions: Question[],
  count: number,
  options: { threads: number; onProgress: OnProgress },
): Promise<Shortlists> {
  const { width } = model.settings;
  const graph = new Graph();
  const network = servingNetwork(graph, model);
  const query = network.query(historyState(graph, network, model));
  const queries = zeroMatrix(questions.length, width);
  await withSession({ query }, options, async (session) => {
    for (let first = 0; first < questions.length; first += questionsPerRun) {
      const asked = questions
        .slice(first, first + questionsPerRun)
        .map((one) => askingOf(histories, one));
      const feeds = historyFeeds(asked, model, (rows) => takeQuantized(model.vectors, rows));
      queries.data.set(floatsOf((await session.run(feeds)).query), first * width);
    }
  });
  return {
    queries,
    lists: await topRows(queries, model.vectors, count, (at) => questions[at].masked, options),
  };
}
