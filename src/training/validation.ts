// Holds the latest events out of a training, and says how well lists predict them.

import { clamp } from "es-toolkit/math";
import {
  type Case,
  countEvents,
  countExamples,
  endOfOrder,
  type Histories,
  keepEvents,
  startOfOrder,
} from "../models/histories.js";
import type { CurvePoint, Figures, TrainedModel, TrainingReport } from "../models/learning.js";
import type { Random } from "../tensor/random.js";

/** With fewer, chance would decide when to stop. */
export const leastCases = 200;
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
  itemCount: number;
  /** In random order, so any first few are a sample. */
  cases: Case[];
}

/** What the training of an adviser is told, and tells. */
export interface Guide {
  /** Missing if there are too few events. */
  heldOut?: HeldOut;
  /** Takes the model before it learns from those events, and how many questions it can answer in a few minutes. */
  onClimbed(model: TrainedModel, mostQuestions: number): void;
}

export interface Validated {
  heldOut: HeldOut;
  /** Those of the first cases, under the model. */
  positions: number[];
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
    // An order is held out whole, and asked about once, so that its lines never predict each other.
    ends[user] = startOfOrder(histories, ends[user]);
    if (ends[user] === start) ends[user] = endOfOrder(histories, start);
    for (let event = ends[user]; event < end; event = endOfOrder(histories, event))
      cases.push({ start, event });
    if (cases.length >= mostCases) break;
  }
  if (cases.length < leastCases) return undefined;
  return {
    histories,
    itemCount,
    training: keepEvents(histories, (event, user) => event < ends[user]),
    cases: Array.from(random.sample(cases.length), (at) => cases[at]),
  };
}

function targetsOf({ items }: Histories, { event, end = event + 1 }: Case): Int32Array {
  return items.subarray(event, end);
}

export function pastOf({ items }: Histories, { start, event }: Case): Int32Array {
  return items.subarray(start, event);
}

/** The rows that a case's list leaves out: its user's earlier items, but for those to be predicted. */
export function seenBy(histories: Histories, one: Case): Set<number> {
  const seen = new Set(pastOf(histories, one));
  for (const row of targetsOf(histories, one)) seen.delete(row);
  return seen;
}

export function gainOf(positions: readonly number[]): number {
  return positions.reduce((sum, position) => sum + 1 / Math.log2(position + 2), 0);
}

/** Of each case's position in its list, from 0, or -1 if the list lacks it. */
export function figuresAt(cutoff: number, positions: readonly number[]): Figures {
  const hits = positions.filter((position) => position >= 0 && position < cutoff);
  return { recall: hits.length / positions.length, ndcg: gainOf(hits) / positions.length };
}

export function reportOf(curve: CurvePoint[], validated?: Validated): TrainingReport {
  return reportWith(
    curve,
    validated && {
      events: validated.positions.length,
      model: figuresAt(10, validated.positions),
      popularity: figuresAt(10, byPopularity(validated)),
    },
  );
}

export function reportWith(
  curve: CurvePoint[],
  validation: TrainingReport["validation"],
): TrainingReport {
  if (!validation) {
    const warning = `The model was not validated, since fewer than ${leastCases} events could be held out. Import more events, and train again.`;
    return { curve, warnings: [warning] };
  }
  const { model, popularity } = validation;
  const warning = `The model does not beat popularity on validation: NDCG@10 is ${model.ndcg.toFixed(4)} against ${popularity.ndcg.toFixed(4)}. Check that the events have the right users and times, or import more of them.`;
  return { validation, curve, warnings: model.ndcg > popularity.ndcg ? [] : [warning] };
}

function byPopularity({ heldOut, positions }: Validated): number[] {
  const { histories, training, itemCount, cases } = heldOut;
  const counts = countEvents(training, itemCount);
  const places = new Int32Array(itemCount);
  const order = places.map((_, row) => row).sort((a, b) => counts[b] - counts[a] || a - b);
  for (const [place, row] of order.entries()) places[row] = place;
  return cases.slice(0, positions.length).map((one) => {
    const place = places[histories.items[one.event]];
    return place - [...seenBy(histories, one)].filter((row) => places[row] < place).length;
  });
}
