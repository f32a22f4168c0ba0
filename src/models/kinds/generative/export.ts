// The generative model as files that any ONNX runtime can run.

import { Graph, type Value } from "../../../tensor/graph.js";
import { cast, gather } from "../../../tensor/ops.js";
import { dequantized } from "../../../tensor/quantized.js";
import { standaloneOnnx } from "../../../tensor/standalone.js";
import { jsonPieces } from "../../json-file.js";
import type { ExportedFiles } from "../../model-file.js";
import type { GenerativeModel } from "./model.js";
import { servingNetwork } from "./network.js";
import { featuresOf } from "./steps.js";

/** `ids` names the item in each of the model's rows. */
export function exportGenerative(
  model: GenerativeModel,
  ids: string[],
  // An ONNX file holds at most 2 GB.
  mostInsideBytes = 2 ** 30,
): ExportedFiles {
  const { codes } = model;
  const { width, historyLength, levels } = model.settings;
  const graph = new Graph();
  const network = servingNetwork(graph, model);
  const values = graph.constant(model.vectors.values, [ids.length, width]);
  const scales = graph.constant(model.vectors.scales, [ids.length]);
  const vectorsOf = (rows: Value): Value =>
    dequantized({ values: cast(gather(values, rows), "float32"), scales: gather(scales, rows) });
  const history = graph.input("history", "int32", ["batch", historyLength]);
  const lengths = graph.input("lengths", "int32", ["batch"]);
  const state = graph.input("state", "float32", ["batch", width]);
  const candidates = graph.input("candidates", "int32", ["batch", "candidates"]);

  // The file takes bare items, so each is a step of its own, of the usual type, and comes at once.
  const { layout } = model;
  const usual = layout && featuresOf(layout, layout.usualLook ?? layout.typeNames[0], 1, 0);
  const features = usual && graph.constant(Float32Array.from(usual), [1, 1, usual.length]);

  const { buffer, byteOffset, byteLength } = model.vectors.values;
  const beside =
    byteLength > mostInsideBytes ? { name: "vectors.bin", data: model.vectors.values } : undefined;
  const files: ExportedFiles = {
    "encoder.onnx": standaloneOnnx(
      { state: network.encode(vectorsOf(history), lengths, features) },
      beside,
    ),
    "rescorer.onnx": standaloneOnnx(
      { scores: network.similarity(state, vectorsOf(candidates)) },
      beside,
    ),
    "items.json": jsonPieces("[]", ids.length, (row) => JSON.stringify(ids[row])),
    "semantic-ids.json": jsonPieces(
      "{}",
      ids.length,
      (row) => `${JSON.stringify(ids[row])}:[${codes.subarray(row * levels, (row + 1) * levels)}]`,
    ),
  };
  if (beside) files[beside.name] = new Uint8Array(buffer, byteOffset, byteLength);
  const prefix: Value[] = [];
  for (let level = 0; level < levels; level++) {
    files[`level${level}.onnx`] = standaloneOnnx({ logProbs: network.codeLogProbs(state, prefix) });
    prefix.push(graph.input(`code${level}`, "int32", ["batch", "beam"]));
  }
  return files;
}
