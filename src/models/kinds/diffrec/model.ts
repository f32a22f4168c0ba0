// A trained DiffRec, as plain data.

import type { StoredWeights } from "../../../tensor/weights.js";
import type { TrainingReport } from "../../learning.js";
import type { ResolvedSettings } from "./settings.js";

/** Only the items that had events get a column of the history's vector. */
export interface Columns {
  rows: Int32Array; // [column]
  /** How many columns each cluster has, in their order. Without `latent` there is one. */
  clusterSizes: number[];
}

export interface DiffRecModel {
  settings: ResolvedSettings;
  columns: Columns;
  /** With the folded layers that `withFold` adds. */
  weights: StoredWeights;
  report?: TrainingReport;
}
