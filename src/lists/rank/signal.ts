// What a signal is: a number that tells the ranker something of a candidate, beside the network's score.

import type { HistoryProfile } from "../../models/facts/history-profile.js";

export interface Evidence {
  /** Of the request's history. Its `facts` are what the training counted. */
  profile: HistoryProfile;
  items: Int32Array; // [candidate]
  /** Each candidate's row in those counts, or -1 if it counts as new. */
  rows: Int32Array; // [candidate]
}

/** One signal, or a few that are cheaper to work out together. Scale each to be about 1 at most. */
export interface Signal {
  names: string[];
  /** For each name, a number for each candidate. */
  of(evidence: Evidence): Float32Array[];
}
