// Finds the graphs of an Optimum export, and checks that each takes and gives what the search needs.

import { didYouMean, InputError } from "../../../errors.js";
import { branchOf, type ForeignGraph, type Port, readOnnx } from "../../../tensor/onnx-file.js";
import type { Files } from "./model.js";

export interface Parts {
  encoder?: ForeignGraph;
  /** The decoder's first call, and each later one, which takes the cache. */
  first: ForeignGraph;
  next: ForeignGraph;
}

const encoderFile = "encoder_model.onnx";
const decoderFiles = [
  ["decoder_model_merged.onnx"],
  ["decoder_model.onnx", "decoder_with_past_model.onnx"],
  ["model.onnx"],
];
const branchInput = "use_cache_branch";

const pastPrefix = "past_key_values.";
export const isPast = ({ name }: Port): boolean => name.startsWith(pastPrefix);
export const presentOf = (past: string): string => past.replace(pastPrefix, "present.");
/** The keys and values of the encoder's output, which only the first call computes. */
export const isCrossCache = (past: string): boolean => past.includes(".encoder.");

/** The ONNX files to read, of those that the folder holds. */
export function chooseGraphFiles(names: string[], hasEncoder: boolean): string[] {
  const task = hasEncoder ? "text2text-generation-with-past" : "text-generation-with-past";
  const fix = `Export the model with: optimum-cli export onnx --task ${task}`;
  if (hasEncoder && !names.includes(encoderFile)) {
    throw new InputError(`The folder has no ${encoderFile}. ${fix}`);
  }
  const decoder = decoderFiles.find((choice) => choice.every((name) => names.includes(name)));
  if (decoder) return hasEncoder ? [encoderFile, ...decoder] : decoder;
  const choices = decoderFiles.map((choice) => choice.join(" with ")).join(", or ");
  throw new InputError(`The folder has no decoder: ${choices}. ${fix}`);
}

export function readParts(files: Files, hasEncoder: boolean): Parts {
  const names = chooseGraphFiles(Object.keys(files), hasEncoder);
  const graphs = names.map((name) => readOnnx(files[name], name));
  const [firstAt, nextAt] = [Number(hasEncoder), names.length - 1];
  const parts = {
    encoder: hasEncoder ? graphs[0] : undefined,
    first: decoderCall(graphs[firstAt], false),
    next: decoderCall(graphs[nextAt], true),
  };
  if (parts.encoder) {
    checkInputs(parts.encoder, encoderFile, ["input_ids"], ["attention_mask"]);
    checkOutputs(parts.encoder, encoderFile, ["last_hidden_state"]);
  }
  checkDecoder(parts, names[firstAt], names[nextAt]);
  return parts;
}

/** Undefined if the export leaves it open. */
export function declaredVocabularySize({ first }: Parts): number | undefined {
  const size = first.outputs.find(({ name }) => name === "logits")?.shape.at(-1);
  return typeof size === "number" ? size : undefined;
}

function decoderCall(graph: ForeignGraph, hasCache: boolean): ForeignGraph {
  const isMerged = graph.inputs.some(({ name }) => name === branchInput);
  return isMerged ? branchOf(graph, branchInput, hasCache) : graph;
}

function checkDecoder({ encoder, first, next }: Parts, firstFile: string, nextFile: string): void {
  const cache = next.inputs.filter(isPast).map(({ name }) => name);
  const optional = encoder
    ? ["encoder_hidden_states", "encoder_attention_mask", "cache_position", ...cache]
    : ["attention_mask", "position_ids", "cache_position", ...cache];
  const needed = encoder ? ["input_ids", "encoder_hidden_states"] : ["input_ids"];
  checkInputs(first, firstFile, needed, optional);
  checkInputs(next, nextFile, ["input_ids"], optional);
  if (cache.length === 0) {
    throw new InputError(
      `${nextFile} has no input past_key_values. Export it with a task that ends in -with-past.`,
    );
  }
  checkOutputs(first, firstFile, ["logits", ...cache.map(presentOf)]);
  const growing = cache.filter((name) => !isCrossCache(name));
  checkOutputs(next, nextFile, ["logits", ...growing.map(presentOf)]);
}

function checkInputs(
  { inputs }: ForeignGraph,
  file: string,
  needed: string[],
  optional: string[],
): void {
  const known = [...needed, ...optional];
  for (const port of inputs) {
    const { name, typeName, shape } = port;
    const start = `The input "${name}" of ${file}`;
    if (!known.includes(name)) {
      const plain = known.filter((own) => !own.startsWith(pastPrefix)).join(", ");
      const fix = didYouMean(name, known) || ` It can feed ${plain}, and a decoder's cache.`;
      throw new InputError(`${start} is not one that Espalier can feed.${fix}`);
    }
    const types = isPast(port) || name === "encoder_hidden_states" ? ["float"] : ["int64", "int32"];
    if (!types.includes(typeName)) {
      throw new InputError(`${start} is ${typeName}. Export it as ${types.join(" or ")}.`);
    }
    if (name !== "cache_position" && typeof shape[0] === "number") {
      throw new InputError(`${start} has a fixed batch size. Export it with dynamic axes.`);
    }
  }
  const missing = needed.find((name) => !inputs.some((port) => port.name === name));
  if (missing) {
    throw new InputError(`${file} has no input "${missing}". Export it again with Optimum.`);
  }
}

function checkOutputs({ outputs }: ForeignGraph, file: string, needed: string[]): void {
  for (const name of needed) {
    const port = outputs.find((own) => own.name === name);
    if (!port) {
      throw new InputError(`${file} has no output "${name}". Export it again with Optimum.`);
    }
    if (port.typeName !== "float") {
      throw new InputError(
        `The output "${name}" of ${file} is ${port.typeName}. Export it as float.`,
      );
    }
  }
}
