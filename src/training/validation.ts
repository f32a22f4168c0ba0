// Holds the latest events out of a training, and says how well lists predict them.

import { clamp } from "es-toolkit/math";
import {
  type Case,
  countEvents,
  countExamples,
  type Histories,
  keepEvents,
} from "../models/histories.js";
import type { CurvePoint, Figures, TrainingReport } from "../models/learning.js";
import type { Random } from "../tensor/random.js";

/** With fewer, chance would decide when to stop. */
const leastCases = 200;
/** Each case is ranked against the whole catalog, so a large one gets fewer. */
const mostPairs = 5e9;
/** Of the examples. Where histories are short, one event from each would be half of them. */
const mostShare = 0.2;
/** A long history gives one event in this many, so that a few users still give enough. */
const eventsPerCase = 20;

export interface HeldOut {
  /** All events, which the cases point into. */
  histories: Histories;
  training: Histories;
  /** In random order, so any first few are a sample. */
  cases: Case[];
}

/** Undefined if there are too few events. */
export function holdOut(
  histories: Histories,
  itemCount: number,
  random: Random,
): HeldOut | undefined {
  const { offsets } = histories;
  const mostCases = Math.min(
    clamp(mostPairs / itemCount, 5_000, 25_000),
    mostShare * countExamples(histories),
  );
  const ends = offsets.slice(1);
  const cases: Case[] = [];
  for (const user of random.sample(ends.length)) {
    const [start, end] = [offsets[user], offsets[user + 1]];
    if (end - start < 3) continue;
    ends[user] -= Math.min(50, Math.max(1, Math.floor((end - start) / eventsPerCase)));
    for (let event = ends[user]; event < end; event++) cases.push({ start, event });
    if (cases.length >= mostCases) break;
  }
  if (cases.length < leastCases) return undefined;
  return {
    histories,
    training: keepEvents(histories, (event, user) => event < ends[user]),
    cases: Array.from(random.sample(cases.length), (at) => cases[at]),
  };
}

export function targetsOf({ items }: Histories, { event, end = event + 1 }: Case): Int32Array {
  return items.subarray(event, end);
}

/** The rows that a case's list leaves out: its user's earlier items, but for those to be predicted. */
export function seenBy(histories: Histories, one: Case): Set<number> {
  const seen = new Set(histories.items.subarray(one.start, one.event));
  for (const row of targetsOf(histories, one)) seen.delete(row);
  return seen;
}

/** Of each case's position in its list, from 0, or -1 if the list lacks it. */
export function figuresAt(cutoff: number, positions: readonly number[]): Figures {
  const hits = positions.filter((position) => position >= 0 && position < cutoff);
  const gain = hits.reduce((sum, position) => sum + 1 / Math.log2(position + 2), 0);
  return { recall: hits.length / positions.length, ndcg: gain / positions.length };
}

/** `positions` are those of the first cases, under the model. */
export function reportOf(
  curve: CurvePoint[],
  validated?: { heldOut: HeldOut; itemCount: number; positions: number[] },
): TrainingReport {
  if (!validated) {
    const warning = `The model was not validated, since fewer than ${leastCases} events could be held out. Import more events, and train again.`;
    return { curve, warnings: [warning] };
  }
  const { heldOut, itemCount, positions } = validated;
  const model = figuresAt(10, positions);
  const popularity = figuresAt(10, byPopularity(heldOut, itemCount, positions.length));
  const warning = `The model does not beat popularity on validation: NDCG@10 is ${model.ndcg.toFixed(4)} against ${popularity.ndcg.toFixed(4)}. Check that the events have the right users and times, or import more of them.`;
  return {
    validation: { events: positions.length, model, popularity },
    curve,
    warnings: model.ndcg > popularity.ndcg ? [] : [warning],
  };
}

function byPopularity(heldOut: HeldOut, itemCount: number, caseCount: number): number[] {
  const { histories, training, cases } = heldOut;
  const counts = countEvents(training, itemCount);
  const places = new Int32Array(itemCount);
  const order = places.map((_, row) => row).sort((a, b) => counts[b] - counts[a] || a - b);
  for (const [place, row] of order.entries()) places[row] = place;
  return cases.slice(0, caseCount).map((one) => {
    const place = places[histories.items[one.event]];
    return place - [...seenBy(histories, one)].filter((row) => places[row] < place).length;
  });
}
