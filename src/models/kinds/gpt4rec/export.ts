// GPT4Rec as files that any ONNX runtime can run.

import { standaloneOnnx } from "../../../tensor/standalone.js";
import type { ExportedFiles } from "../../model-file.js";
import { cachedRunGraph } from "./cached-run.js";
import type { Gpt4RecModel } from "./model.js";

export function exportGpt4Rec(model: Gpt4RecModel): ExportedFiles {
  const { vocabulary, trie } = model;
  const { logProbs, added } = cachedRunGraph(model, { isWhole: true });
  const asLists = (_: string, value: unknown): unknown =>
    ArrayBuffer.isView(value) ? Array.from(value as Float32Array) : value;
  return {
    "model.onnx": standaloneOnnx({ logProbs, ...added }),
    ...("words" in vocabulary
      ? { "tokens.json": JSON.stringify(["\n", ...vocabulary.words]) }
      : { "tokenizer.json": vocabulary.tokenizer }),
    ...(trie && { "title-trie.json": JSON.stringify(trie, asLists) }),
  };
}
