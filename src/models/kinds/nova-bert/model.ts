// A trained NOVA-BERT, as plain data.

import type { QuantizedRows } from "../../../tensor/quantized.js";
import type { StoredWeights } from "../../../tensor/weights.js";
import type { TrainingReport } from "../../learning.js";
import type { Features } from "./features.js";
import type { ResolvedSettings } from "./settings.js";

export interface NovaModel {
  settings: ResolvedSettings;
  features: Features;
  attributeCodes: Uint16Array; // [row, slot]
  /** Of length 1, and zeros for an item with no events, which the model cannot score. */
  vectors: QuantizedRows;
  /** As `vectors`, with the items' attributes added: what a query is compared with. */
  targets: QuantizedRows;
  weights: StoredWeights;
  report?: TrainingReport;
}
