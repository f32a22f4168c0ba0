// Makes any kind of model an adviser of a ranker: it suggests candidates, and its score of each is a signal.

import { Bitmap } from "../../engine/bitmap.js";
import type { Asking, Entry, RankedModel, RescoreTask, ServingModel } from "../serving.js";

/** Kinds score on different scales, so there is one signal for large scores and one for small ones. */
export const adviceNames = [
  "scored by the adviser",
  "the adviser's score",
  "the adviser's score, near zero",
];

/** It lacks the items that the model cannot score. No score depends on the other items. */
export async function adviceOn(
  adviser: ServingModel,
  asking: Asking,
  items: ArrayLike<number> & Iterable<number>,
  beamWidth?: number,
): Promise<Map<number, Entry>> {
  const [{ entries }] = await adviser.recommend(
    { key: "advice", items: new Bitmap(items), catalogVersion: 0 },
    { count: items.length, strategy: "EXHAUSTIVE", beamWidth, isComparing: true },
    [{ ...withCartAsHistory(asking), masked: [] }],
  );
  return new Map(entries.map((entry) => [entry.item, entry]));
}

/** Writes into `signals` [item, signal], whose columns are `names`. */
export function fillInAdvice(
  signals: Float32Array,
  names: readonly string[],
  scores: (number | undefined)[],
): void {
  const columns = adviceNames.map((name) => names.indexOf(name));
  for (const [at, score] of scores.entries()) {
    if (score === undefined) continue;
    const values = [1, score / 4, Math.asinh(50 * score) / 4];
    for (const [place, column] of columns.entries())
      if (column >= 0) signals[at * names.length + column] = values[place];
  }
}

/** Only the generative model knows what a cart is. To the others, its items are the latest events. */
export function withCartAsHistory<Given extends Asking>(asking: Given): Given {
  const { history, details, cart = [] } = asking;
  const more = cart.map(() => undefined);
  return { ...asking, history: [...history, ...cart], details: details && [...details, ...more] };
}

export async function withAdviser(
  ranked: RankedModel,
  adviser: ServingModel,
): Promise<RankedModel> {
  const { signalNames } = await ranked.rankerInputs();
  return {
    ...ranked,
    detailCount: Math.max(ranked.detailCount, adviser.detailCount),
    suggest: (eligible, options, queries) =>
      adviser.recommend(
        eligible,
        { ...options, isComparing: true },
        queries.map(withCartAsHistory),
      ),
    async rescore(tasks: RescoreTask[]): Promise<Entry[][]> {
      const advice: Map<number, Entry>[] = [];
      for (const [at, { asking, items, signals, beamWidth }] of tasks.entries()) {
        advice.push(await adviceOn(adviser, asking as Asking, items, beamWidth));
        fillInAdvice(
          signals,
          signalNames,
          Array.from(items, (item) => advice[at].get(item)?.score),
        );
      }
      return (await ranked.rescore(tasks)).map((entries, at) =>
        entries.map((entry) => ({ ...entry, query: advice[at].get(entry.item)?.query })),
      );
    },
    async update(changes): ReturnType<RankedModel["update"]> {
      await adviser.update(changes);
      return ranked.update(changes);
    },
    async release(): Promise<void> {
      await ranked.release();
      await adviser.release();
    },
  };
}
