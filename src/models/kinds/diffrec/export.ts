// DiffRec as files that any ONNX runtime can run.

import { standaloneOnnx } from "../../../tensor/standalone.js";
import type { ExportedFiles } from "../../model-file.js";
import type { DiffRecModel } from "./model.js";
import { scoringGraph } from "./scorer.js";

/** `ids` names the item in each of the model's rows. */
export function exportDiffRec(model: DiffRecModel, ids: string[]): ExportedFiles {
  return {
    "model.onnx": standaloneOnnx(scoringGraph(model)),
    "items.json": JSON.stringify(Array.from(model.columns.rows, (row) => ids[row])),
  };
}
