// An item's text as the mean of a pretrained encoder's token states.

import { Tokenizer } from "@huggingface/tokenizers";
import { chunk } from "es-toolkit/array";
import { z } from "zod";
import { InputError } from "../../errors.js";
import { groupBy } from "../../group-by.js";
import { openForeign } from "../../tensor/foreign-session.js";
import { Graph, type Tensor } from "../../tensor/graph.js";
import { unitLength } from "../../tensor/layers.js";
import { type Matrix, matrixOf, putRows, zeroMatrix } from "../../tensor/matrix.js";
import { reduceSum } from "../../tensor/ops.js";
import { compile } from "../../tensor/session.js";
import { parseJson } from "../json-file.js";
import type { ItemContent } from "../learning.js";
import { readPretrained } from "../pretrained-files.js";
import type { EncoderFiles } from "./content-space.js";

const MOST_TOKENS = 64;
/** More than the tokens can hold, so that a long description is not split up in vain. */
const MOST_CHARACTERS = 600;
const STATES = "last_hidden_state";
const paths = ["onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"];
const knownInputs = ["input_ids", "attention_mask", "token_type_ids"];

export interface SentenceEncoder {
  /** [item, width], each of length 1. With one item a run, no row depends on the others. */
  encode(contents: readonly ItemContent[], itemsPerRun: number): Promise<Matrix>;
  release(): Promise<void>;
}

export async function readEncoderFiles(name: string): Promise<EncoderFiles> {
  const files: Uint8Array[] = [];
  for (const path of paths)
    files.push(await readPretrained({ setting: "encoder", name, paths }, path));
  const [onnx, tokenizer, tokenizerConfig] = files;
  return { name, onnx, tokenizer, tokenizerConfig };
}

export async function createSentenceEncoder(
  files: EncoderFiles,
  threads?: number,
): Promise<SentenceEncoder> {
  const [definition, config] = [files.tokenizer, files.tokenizerConfig].map((bytes) =>
    parseJson(bytes, `A tokenizer file of ${files.name}`, z.looseObject({})),
  );
  const tokenizer = new Tokenizer(definition, config);
  const model = await openForeign(files.onnx, files.name, threads);
  if (
    !model.outputNames.includes(STATES) ||
    model.inputNames.some((name) => !knownInputs.includes(name))
  ) {
    await model.release();
    throw new InputError(
      `${files.name} takes ${model.inputNames.join(", ")} and gives ${model.outputNames.join(", ")}. Choose a sentence encoder that takes ${knownInputs.join(", ")} and gives ${STATES}.`,
    );
  }
  const states = new Graph().input("states", "float32", ["item", "token", "width"]);
  const pooling = await compile({ vectors: unitLength(reduceSum(states, 1)) }, { device: "cpu" });
  return {
    async encode(contents, itemsPerRun): Promise<Matrix> {
      const tokens = contents.map((content) => cut(tokenizer.encode(textOf(content)).ids));
      let all: Matrix | undefined;
      for (const rows of ofEqualLength(tokens, itemsPerRun)) {
        const hidden = await model.run(feedsOf(rows.map((row) => tokens[row])), STATES);
        const vectors = matrixOf((await pooling.run({ states: hidden })).vectors);
        all ??= zeroMatrix(contents.length, vectors.shape[1]);
        putRows(all, Int32Array.from(rows), vectors);
      }
      return all as Matrix;
    },
    async release(): Promise<void> {
      await model.release();
      await pooling.release();
    },
  };
}

function textOf({ title, description, attributes }: ItemContent): string {
  const values = Object.keys(attributes)
    .sort()
    .map((name) => attributes[name].join(", "));
  return [title, ...values, description].filter(Boolean).join(". ").slice(0, MOST_CHARACTERS);
}

/** Shortens to MOST_TOKENS, but keeps the last token, which marks the end of the text. */
function cut(ids: number[]): number[] {
  return ids.toSpliced(MOST_TOKENS - 1, Math.max(0, ids.length - MOST_TOKENS));
}

/** Batches of rows that need no padding. */
function ofEqualLength(tokens: number[][], size: number): number[][] {
  const rowsByLength = groupBy(tokens.keys(), (row) => tokens[row].length);
  return [...rowsByLength.values()].flatMap((rows) => chunk(rows, size));
}

function feedsOf(batch: number[][]): Record<string, Tensor> {
  const shape = [batch.length, batch[0].length];
  const data = BigInt64Array.from(batch.flat(), BigInt);
  return {
    input_ids: { data, shape },
    attention_mask: { data: data.map(() => 1n), shape },
    token_type_ids: { data: data.map(() => 0n), shape },
  };
}
