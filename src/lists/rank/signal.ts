// What a signal is: a number that tells the ranker something of a candidate, beside the network's score.

import type { HistoryProfile } from "../../models/facts/history-profile.js";
import type { Affinities } from "../../shop/counts/affinity.js";
import type { Counts } from "../../shop/counts/counts.js";
import type { Shopper } from "../../shop/counts/shopper.js";

/** What is known of the request. */
export interface Evidence {
  shopper: Shopper;
  /** The live counts, and what they say of this shopper. */
  counts: Counts;
  affinities: Affinities;
  /** What the model's training counted, and what that says of this shopper. Missing with no model. */
  profile?: HistoryProfile;
}

export interface Candidate {
  item: number;
  /** Its place in the live counts. -1 if it has no recent events. */
  slot: number;
  /** Its row in the training's counts, or -1. */
  row: number;
}

export function candidateOf({ counts, profile }: Evidence, item: number): Candidate {
  return { item, slot: counts.slotOf(item), row: profile?.facts.rowOf(item) ?? -1 };
}

/** Sets a number for each of the signal's names. They are 0 until then. */
export type Measure = (candidate: Candidate, values: Float32Array) => void;

/** One signal, or a few that are cheaper to work out together. Scale each to be about 1 at most. */
export interface Signal {
  /** A stored ranker asks for its signals by name, so a name keeps its meaning for good. */
  names: string[];
  /** Called once for each list. */
  prepare(evidence: Evidence): Measure | undefined;
}

export function signalOf(names: string[], prepare: Signal["prepare"]): Signal {
  return { names, prepare };
}
