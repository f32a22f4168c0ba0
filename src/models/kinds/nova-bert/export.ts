// NOVA-BERT as files that any ONNX runtime can run.

import { Graph } from "../../../tensor/graph.js";
import { gather } from "../../../tensor/ops.js";
import type { QuantizedRows } from "../../../tensor/quantized.js";
import { standaloneOnnx } from "../../../tensor/standalone.js";
import type { ExportedFiles } from "../../model-file.js";
import type { NovaModel } from "./model.js";
import { queryGraph } from "./queries.js";

/** `ids` names the item in each of the model's rows. */
export function exportNova(model: NovaModel, ids: string[]): ExportedFiles {
  const tableOf = ({ values, scales, width }: QuantizedRows): Uint8Array => {
    const graph = new Graph();
    const rows = graph.input("rows", "int32", ["batch", "position"]);
    return standaloneOnnx({
      values: gather(graph.constant(values, [ids.length, width]), rows),
      scales: gather(graph.constant(scales, [ids.length]), rows),
    });
  };
  return {
    "encoder.onnx": standaloneOnnx(queryGraph(model)),
    "vectors.onnx": tableOf(model.vectors),
    "targets.onnx": tableOf(model.targets),
    "items.json": JSON.stringify(ids),
    "features.json": JSON.stringify(model.features),
  };
}
