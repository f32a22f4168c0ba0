// The lists that the second stage learns from, made of events that no other part has seen.

import { signalNames, signalsOf } from "../../lists/rank/signals.js";
import { followingItems, pairsCount } from "../../lists/sources/pairs.js";
import { alikeItems, wordsCount } from "../../lists/sources/words.js";
import { HistoryProfile } from "../../models/facts/history-profile.js";
import { factTablesOf, ItemFacts } from "../../models/facts/item-facts.js";
import { countEvents } from "../../models/histories.js";
import type { FirstStage } from "../../models/kinds/generative/model.js";
import { countTransitions } from "../../models/transitions.js";
import { Graph } from "../../tensor/graph.js";
import { MASKED } from "../../tensor/layers.js";
import { indicesBelow, type Matrix, takeRows, zeroMatrix } from "../../tensor/matrix.js";
import { matmul, mul, reshape, unsqueeze } from "../../tensor/ops.js";
import {
  type QuantizedRows,
  quantizedFeeds,
  quantizedInput,
  takeQuantized,
} from "../../tensor/quantized.js";
import type { Random } from "../../tensor/random.js";
import { floatsOf, withSession } from "../../tensor/session.js";
import { type HeldOut, pastOf, seenBy } from "../validation.js";
import { type CandidateLists, listLength } from "./fit-ranker.js";
import type { Shortlists } from "./shortlists.js";

export const shortlistLength = listLength - pairsCount - wordsCount;
/** One case in this many also gives a narrow list, and one a list of new items. */
const casesPerExtraList = 6;
const listsPerRun = 64;

/**
 * A top list holds a request's candidates in the whole catalog. A narrow one is drawn at random, as
 * a small constraint set might be. So is a list of new items, which are stripped of their events.
 */
export interface Draft {
  kind: "top" | "narrow" | "new";
  /** Its place among the held-out cases. */
  caseAt: number;
  rows: Int32Array;
}

/** A case whose item is not among its candidates has no top list. */
export async function candidateLists(
  model: FirstStage,
  asNew: QuantizedRows,
  { histories, training, cases }: HeldOut,
  { queries, lists: shortlists }: Shortlists,
  random: Random,
): Promise<CandidateLists & { drafts: Draft[] }> {
  const rowCount = model.eventCounts.length;
  // Counted without the held-out events, and with each row as its own item.
  const counted = {
    itemNumbers: indicesBelow(rowCount),
    words: model.words,
    eventCounts: countEvents(training, rowCount),
    transitions: countTransitions(training, rowCount),
  };
  const tables = factTablesOf(counted, model.contentSpace.vocabulary.terms);
  const profile = new HistoryProfile(new ItemFacts(tables));
  const drafts: Draft[] = [];
  const signalRows: Float32Array[] = [];
  cases.forEach((one, caseAt) => {
    const [target, seen] = [histories.items[one.event], seenBy(histories, one)];
    const draft = (kind: Draft["kind"], others: Iterable<number>): void => {
      const rows = Int32Array.from(new Set([target, ...others])).slice(0, listLength);
      drafts.push({ kind, caseAt, rows });
      signalRows.push(signalsOf(profile, rows, signalNames.length, kind === "new"));
    };
    profile.turnTo(pastOf(histories, one));
    const found = new Set(shortlists[caseAt]);
    const isOpen = (row: number): boolean => !seen.has(row) && !found.has(row);
    for (const find of [followingItems, alikeItems])
      for (const row of find(profile, isOpen)) found.add(row);
    if (found.has(target)) draft("top", found);
    const extra = (["narrow", "new"] as const)[caseAt % casesPerExtraList];
    if (!extra) return;
    const drawn = random.sample(rowCount, listLength).filter((row) => !seen.has(row));
    draft(extra, drawn);
  });

  const all = zeroMatrix(drafts.length, listLength * signalNames.length);
  for (const [at, row] of signalRows.entries()) all.data.set(row, at * all.shape[1]);
  const similarities = await similaritiesOf(drafts, queries, (kind) =>
    kind === "new" ? asNew : model.vectors,
  );
  return { similarities, signals: all, drafts };
}

function similaritiesOf(
  drafts: Draft[],
  queries: Matrix,
  vectorsOf: (kind: Draft["kind"]) => QuantizedRows,
): Promise<Matrix> {
  const width = queries.shape[1];
  const graph = new Graph();
  const { values, scales } = quantizedInput(graph, "items", ["list", listLength, width]);
  const query = unsqueeze(graph.input("queries", "float32", ["list", width]), 2);
  const products = mul(reshape(matmul(values, query), scales.shape), scales);
  return withSession({ products }, { device: "cpu" }, async (session) => {
    const similarities = zeroMatrix(drafts.length, listLength);
    similarities.data.fill(MASKED);
    for (const kind of ["top", "narrow", "new"] as const) {
      const left = [...drafts.keys()].filter((at) => drafts[at].kind === kind);
      while (left.length > 0) {
        const batch = left.splice(-listsPerRun);
        const rows = new Int32Array(batch.length * listLength).fill(-1);
        for (const [place, at] of batch.entries()) rows.set(drafts[at].rows, place * listLength);
        const items = takeQuantized(vectorsOf(kind), rows);
        const cases = Int32Array.from(batch, (at) => drafts[at].caseAt);
        const outputs = await session.run({
          ...quantizedFeeds("items", items, [batch.length, listLength]),
          queries: takeRows(queries, cases),
        });
        for (const [place, at] of batch.entries()) {
          const start = place * listLength;
          const own = floatsOf(outputs.products).subarray(start, start + drafts[at].rows.length);
          similarities.data.set(own, at * listLength);
        }
      }
    }
    return similarities;
  });
}
