// A trained generative model, as plain data.

import type { Tokenizer } from "../../../semantic-ids/tokenizer.js";
import type { QuantizedRows } from "../../../tensor/quantized.js";
import type { StoredWeights } from "../../../tensor/weights.js";
import type { ContentSpace } from "../../content/content-space.js";
import type { WordRows } from "../../content/word-rows.js";
import type { TrainedModel, TrainingReport } from "../../learning.js";
import type { RankerSignals } from "../../ranker/second-stage.js";
import type { Transitions } from "../../transitions.js";
import type { Lineage } from "./lineage.js";
import type { ResolvedSettings } from "./settings.js";
import type { StepLayout } from "./steps.js";

/** What reads a history and scores items by their vectors. The decoder and the ranker are fitted to it. */
export interface TrainedNetwork {
  settings: ResolvedSettings;
  /** Of length 1. They are both the history's input and what rescoring compares it with. */
  vectors: QuantizedRows;
  /** The part of each vector that events taught, which outlasts an edit of the item's words. It ends before the rows of items that were not learned from. */
  learned: QuantizedRows;
  words: WordRows;
  eventCounts: Int32Array; // [row]
  contentSpace: ContentSpace;
  weights: StoredWeights;
  layout?: StepLayout;
}

/** With the IDs, and the decoder's weights among the network's. */
export interface FirstStage extends TrainedNetwork {
  codes: Int32Array; // [row, level]
  tokenizer: Tokenizer;
  /** What the tokenizer reads items by, if it came from another model. */
  tokenizerSpace?: ContentSpace;
}

export interface GenerativeModel extends FirstStage {
  transitions: Transitions;
  secondStage: StoredWeights;
  /** Missing in a model of format 1. */
  signals?: RankerSignals;
  /** With the setting `adviser`. */
  adviser?: { kind: string; model: TrainedModel };
  /** Missing if no training can continue from it. */
  lineage?: Lineage;
  report: TrainingReport;
}
