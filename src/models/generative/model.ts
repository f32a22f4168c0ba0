// A trained generative model, as plain data.

import type { Matrix } from "../../tensor/matrix.js";
import type { QuantizedRows } from "../../tensor/quantized.js";
import type { StoredWeights } from "../../tensor/weights.js";
import type { ContentSpace } from "./content.js";
import type { ResolvedSettings } from "./settings.js";

export const LEVELS = 3;

export interface GenerativeModel {
  settings: ResolvedSettings;
  levels: number;
  codebookSize: number;
  width: number;
  historyLength: number;
  codes: Int32Array; // [row, level]
  /** Of length 1. They are both the history's input and what rescoring compares it with. */
  vectors: QuantizedRows;
  /** The part of each vector that events taught, which outlasts an edit of the item's words. */
  learned: QuantizedRows;
  eventCounts: Int32Array; // [row]
  contentSpace: ContentSpace;
  /** For each level, the content part of its centers. */
  codebooks: Matrix[]; // [code, content]
  weights: StoredWeights;
}
