// Reads a pretrained sentence encoder's files, from a folder or from the model hub.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../errors.js";

/** They are stored with the model, so no process that serves it has to download anything. */
export interface EncoderFiles {
  name: string;
  onnx: Uint8Array;
  tokenizer: Uint8Array;
  tokenizerConfig: Uint8Array;
}

const paths = ["onnx/model.onnx", "tokenizer.json", "tokenizer_config.json"];

export async function readEncoderFiles(name: string): Promise<EncoderFiles> {
  const isHubName = /^\w[\w.-]*\/\w[\w.-]*$/.test(name) && !existsSync(name);
  const files: Uint8Array[] = [];
  for (const path of paths)
    files.push(await (isHubName ? download(name, path) : readFrom(name, path)));
  const [onnx, tokenizer, tokenizerConfig] = files;
  return { name, onnx, tokenizer, tokenizerConfig };
}

function readFrom(folder: string, path: string): Promise<Uint8Array> {
  return readFile(join(folder, path)).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(
      `Cannot read ${join(folder, path)} (${code}). The setting "encoder" takes a hub name, or a folder with ${paths.join(", ")}.`,
    );
  });
}

async function download(name: string, path: string): Promise<Uint8Array> {
  const url = `${process.env.HF_ENDPOINT || "https://huggingface.co"}/${name}/resolve/main/${path}`;
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new InputError(
      `Cannot download ${url} (${message}). Check the name and the network, or put ${paths.join(", ")} in a folder and give it with --set encoder=FOLDER. The default content needs no download.`,
    );
  }
}
