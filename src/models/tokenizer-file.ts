// A tokenizer as a file of its own, or taken from a stored model.

import { InputError } from "../errors.js";
import type { FirstStage } from "./kinds/generative/model.js";
import type { StoredTokenizer } from "./learning.js";
import { type ModelBytes, type ModelFile, readModelFile, writeModelFile } from "./model-file.js";

type Holder = Pick<FirstStage, "tokenizer" | "contentSpace" | "tokenizerSpace"> &
  Partial<Pick<FirstStage, "settings">>;

export function writeTokenizer({ tokenizer, contentSpace, tokenizerSpace }: Holder): Uint8Array {
  const model = { tokenizer, contentSpace: tokenizerSpace ?? contentSpace };
  return Buffer.concat(writeModelFile({ kind: "tokenizer", itemNumbers: new Int32Array(), model }));
}

export function tokenizerIn(bytes: ModelBytes, name: string): StoredTokenizer {
  let file: ModelFile<Holder> | undefined;
  try {
    file = readModelFile<Holder>(bytes);
  } catch {
    // Any other file fails somewhere in the decoder, and gets the message below.
  }
  if (!file?.model?.tokenizer) {
    throw new InputError(
      `${name} holds no tokenizer. Name a generative model, or a whole file that espalier tokenizer wrote.`,
    );
  }
  const { tokenizer, contentSpace, tokenizerSpace, settings } = file.model;
  // A file from `espalier tokenizer` has no settings, and read no events itself.
  const hasSeenEvents =
    tokenizer.hasSeenEvents ||
    tokenizer.kind === "learned" ||
    (settings?.tokenizer === "k-means" && settings.coOccurrenceWeight > 0);
  return { tokenizer, contentSpace: tokenizerSpace ?? contentSpace, hasSeenEvents };
}
