// A pretrained sentence encoder's files.

import { readPretrained } from "../pretrained-files.js";

/** They are stored with the model, so no process that serves it has to download anything. */
export interface EncoderFiles {
  name: string;
  onnx: Uint8Array;
  tokenizer: Uint8Array;
  tokenizerConfig: Uint8Array;
}

const paths = ["onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"];

export async function readEncoderFiles(name: string): Promise<EncoderFiles> {
  const files: Uint8Array[] = [];
  for (const path of paths)
    files.push(await readPretrained({ setting: "encoder", name, paths }, path));
  const [onnx, tokenizer, tokenizerConfig] = files;
  return { name, onnx, tokenizer, tokenizerConfig };
}
