// Reads a pretrained GPT-2: its shape, its tokenizer, and its weights under the network's names.

import { z } from "zod";
import { InputError } from "../../../errors.js";
import { vectorOf } from "../../../tensor/graph.js";
import { takeColumns } from "../../../tensor/matrix.js";
import { LAYER_NORM_EPSILON } from "../../../tensor/ops.js";
import type { StoredWeights } from "../../../tensor/weights.js";
import { parseJson } from "../../json-file.js";
import { checkWeightsFit } from "../../memory.js";
import { readPretrained } from "../../pretrained-files.js";
import type { LanguageModel } from "./model.js";
import { mostPositions, wordingOf } from "./prompt.js";
import { openSafetensors } from "./safetensors.js";
import type { NetworkSettings } from "./settings.js";
import { titleCoder } from "./vocabulary.js";

const paths = ["config.json", "tokenizer.json", "model.safetensors"];

const anyConfig = z.object({ model_type: z.string() });
const size = z.int().positive();
/** What is optional here must have the value that the network computes with. */
const gpt2Config = z.object({
  n_embd: size,
  n_layer: size,
  n_head: size,
  n_positions: size,
  vocab_size: size,
  activation_function: z.literal("gelu_new").optional(),
  layer_norm_epsilon: z.literal(LAYER_NORM_EPSILON).optional(),
  scale_attn_weights: z.literal(true).optional(),
  scale_attn_by_inverse_layer_idx: z.literal(false).optional(),
  tie_word_embeddings: z.literal(true).optional(),
});

/** Fine-tuning leaves these alone: they are half of a small GPT-2, and most tokens never occur. */
export const frozenNames = ["tokens", "positions"];

export async function readBaseModel(given: NetworkSettings): Promise<LanguageModel> {
  const name = given.base;
  const read = (path: string): Promise<Uint8Array> =>
    readPretrained({ setting: "base", name, paths }, path);
  const [configBytes, configName] = [await read("config.json"), `The config.json of ${name}`];
  const { model_type: type } = parseJson(configBytes, configName, anyConfig);
  if (type !== "gpt2") {
    throw new InputError(
      `${name} has the architecture "${type}", and GPT4Rec fine-tunes only "gpt2". Use distilbert/distilgpt2 or openai-community/gpt2, or leave out the setting "base".`,
    );
  }
  const config = parseJson(configBytes, configName, gpt2Config);
  const { n_embd: width, n_layer: layers, n_head: heads, vocab_size: vocabularySize } = config;
  checkWeightsFit(
    (12 * layers * width + vocabularySize) * width,
    name,
    "Use a smaller base, such as distilbert/distilgpt2.",
  );

  const tokenizer = await read("tokenizer.json");
  const positions = mostPositions(
    given,
    wordingOf(given, titleCoder({ tokenizer }, given.titleLength)),
  );
  if (positions > config.n_positions) {
    throw new InputError(
      `A prompt can have ${positions} tokens, and ${name} reads ${config.n_positions}. Lower "historyLength" or "titleLength".`,
    );
  }
  const tensorOf = openSafetensors(
    await read("model.safetensors"),
    `The model.safetensors of ${name}`,
    "transformer.",
  );
  const weights: StoredWeights = {
    tokens: tensorOf("wte.weight", [vocabularySize, width]),
    positions: tensorOf("wpe.weight", [config.n_positions, width]),
  };
  const takeNorm = (to: string, from: string): void => {
    weights[`${to}.scale`] = tensorOf(`${from}.weight`, [width]);
    weights[`${to}.bias`] = tensorOf(`${from}.bias`, [width]);
  };
  // GPT-2 stores the query, key and value projections side by side in one matrix.
  const takeLinear = (tos: string[], from: string, inputs: number, outputs: number): void => {
    const matrix = tensorOf(`${from}.weight`, [inputs, tos.length * outputs]);
    const { data } = tensorOf(`${from}.bias`, [tos.length * outputs]);
    tos.forEach((to, part) => {
      weights[`${to}.matrix`] = takeColumns(matrix, part * outputs, outputs);
      weights[`${to}.bias`] = vectorOf(data.slice(part * outputs, (part + 1) * outputs));
    });
  };
  takeNorm("stateNorm", "ln_f");
  for (let layer = 0; layer < layers; layer++) {
    const [to, from] = [`layer${layer}`, `h.${layer}`];
    takeNorm(`${to}.attentionNorm`, `${from}.ln_1`);
    takeNorm(`${to}.feedNorm`, `${from}.ln_2`);
    takeLinear([`${to}.query`, `${to}.key`, `${to}.value`], `${from}.attn.c_attn`, width, width);
    takeLinear([`${to}.mix`], `${from}.attn.c_proj`, width, width);
    takeLinear([`${to}.up`], `${from}.mlp.c_fc`, width, 4 * width);
    takeLinear([`${to}.down`], `${from}.mlp.c_proj`, 4 * width, width);
  }
  return {
    settings: { ...given, width, layers, heads, vocabularySize },
    vocabulary: { tokenizer },
    weights,
  };
}
