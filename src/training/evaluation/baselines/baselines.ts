// The simple methods that a model has to beat. They learn from the same events as it does.

import { RowSums } from "../../../engine/row-sums.js";
import { type Case, countEvents, type Histories } from "../../../models/histories.js";
import type { OnProgress, TrainingData } from "../../../models/learning.js";
import { addTransitions, countTransitions } from "../../../models/transitions.js";
import { Bm25 } from "../../../search/bm25.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { pastOf } from "../../validation.js";
import { filterIn, type List, type Lister, listLength, seenIn } from "../lists.js";
import { fitEase, usualRidge } from "./ease.js";

type Best = (
  history: Int32Array,
  isAllowed: (row: number) => boolean,
) => Promise<number[]> | number[];

/** Each by its name, made only when its turn comes. A list that a method cannot fill stays short. */
export async function* baselinesOf(
  { contents, histories }: TrainingData,
  training: Histories,
  ridges = [usualRidge],
  onProgress?: OnProgress,
): AsyncGenerator<[string, Lister]> {
  const counts = countEvents(training, contents.length);
  const order = indicesBelow(contents.length).sort((a, b) => counts[b] - counts[a] || a - b);

  yield [
    "popularity",
    listerOf(histories, (_, isAllowed) => {
      const rows: number[] = [];
      for (let at = 0; at < order.length && rows.length < listLength; at++)
        if (isAllowed(order[at])) rows.push(order[at]);
      return rows;
    }),
  ];

  const index = new Bm25();
  for (const [row, { title }] of contents.entries()) index.put(row, title);
  yield [
    "BM25 on the last title",
    listerOf(histories, (history, isAllowed) =>
      index.search(index.titleOf(history[history.length - 1]) ?? "").best(listLength, isAllowed),
    ),
  ];

  const popular = order.filter((row) => counts[row] > 0);
  for (const ridge of ridges) {
    const ease = await fitEase(training, popular, ridge, onProgress);
    try {
      yield [
        ridge === usualRidge && ridges.length === 1 ? "EASE" : `EASE, ridge ${ridge}`,
        listerOf(histories, (history, isAllowed) => ease.best(history, listLength, isAllowed)),
      ];
    } finally {
      await ease.release();
    }
  }

  const transitions = countTransitions(training, contents.length);
  const sums = new RowSums(contents.length);
  yield [
    "transitions",
    listerOf(histories, (history, isAllowed) => {
      sums.clear();
      addTransitions(sums, transitions, history);
      return sums.best(listLength, isAllowed);
    }),
  ];
}

function listerOf(histories: Histories, best: Best): Lister {
  return async (cases: Case[], scope): Promise<List[]> => {
    const lists: List[] = [];
    for (const one of cases) {
      const seen = seenIn(histories, one);
      const history = pastOf(histories, one);
      const passes = filterIn(histories, scope, one);
      lists.push({ rows: await best(history, (row) => passes(row) && !seen.has(row)) });
    }
    return lists;
  };
}
