// Reads a pretrained model's files, from a folder or from the model hub.

import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../errors.js";

export interface Pretrained {
  /** The setting that names it. */
  setting: string;
  /** A hub name or a folder. */
  name: string;
  /** Every file that the model needs, for error messages to list. */
  paths: string[];
}

export function readPretrained(model: Pretrained, path: string): Promise<Uint8Array> {
  const isHubName = /^\w[\w.-]*\/\w[\w.-]*$/.test(model.name) && !existsSync(model.name);
  return isHubName ? download(model, path) : readFrom(model, path);
}

function readFrom({ setting, name, paths }: Pretrained, path: string): Promise<Uint8Array> {
  return readFile(join(name, path)).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(
      `Cannot read ${join(name, path)} (${code}). The setting "${setting}" takes a hub name, or a folder with ${paths.join(", ")}.`,
    );
  });
}

async function download({ setting, name, paths }: Pretrained, path: string): Promise<Uint8Array> {
  const url = `${process.env.HF_ENDPOINT || "https://huggingface.co"}/${name}/resolve/main/${path}`;
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`status ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } catch (error) {
    const { message } = ((error as Error).cause ?? error) as Error;
    throw new InputError(
      `Cannot download ${url} (${message}). Check the name and the network, or put ${paths.join(", ")} in a folder and give it with --set ${setting}=FOLDER. The default settings need no download.`,
    );
  }
}
