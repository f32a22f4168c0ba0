// A trained generative model, as plain data.

import type { Tokenizer } from "../../../semantic-ids/tokenizer.js";
import type { QuantizedRows } from "../../../tensor/quantized.js";
import type { StoredWeights } from "../../../tensor/weights.js";
import type { ContentSpace } from "../../content/content-space.js";
import type { WordRows } from "../../content/word-rows.js";
import type { TrainingReport } from "../../learning.js";
import type { Transitions } from "../../transitions.js";
import type { RankerSignals } from "./second-stage.js";
import type { ResolvedSettings } from "./settings.js";
import type { StepLayout } from "./steps.js";

/** All but the second stage, which is fitted to it. */
export interface FirstStage {
  settings: ResolvedSettings;
  codes: Int32Array; // [row, level]
  /** Of length 1. They are both the history's input and what rescoring compares it with. */
  vectors: QuantizedRows;
  /** The part of each vector that events taught, which outlasts an edit of the item's words. */
  learned: QuantizedRows;
  words: WordRows;
  eventCounts: Int32Array; // [row]
  contentSpace: ContentSpace;
  tokenizer: Tokenizer;
  /** What the tokenizer reads items by, if it came from another model. */
  tokenizerSpace?: ContentSpace;
  weights: StoredWeights;
  layout?: StepLayout;
}

export interface GenerativeModel extends FirstStage {
  transitions: Transitions;
  secondStage: StoredWeights;
  /** Missing in a model of format 1. */
  signals?: RankerSignals;
  report: TrainingReport;
}
