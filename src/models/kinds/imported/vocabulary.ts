// A model's tokens by name, from the tokenizer files that Hugging Face writes.

import { z } from "zod";
import { InputError } from "../../../errors.js";
import { parseJson } from "../../json-file.js";
import type { Files } from "./model.js";

type Entries = [string, number][];

const token = z.int().nonnegative();
const byName = z.record(z.string(), token).transform((names): Entries => Object.entries(names));
const inOrder = z
  .array(z.tuple([z.string(), z.number()]))
  .transform((pieces): Entries => pieces.map(([name], at) => [name, at]));
const named = z.object({ content: z.string() });

// A later file wins, as added tokens do over the plain vocabulary.
const readers: Record<string, z.ZodType<Entries>> = {
  "vocab.json": byName,
  "tokenizer.json": z
    .object({
      model: z.object({ vocab: z.union([byName, inOrder]) }),
      added_tokens: z.array(named.extend({ id: token })).default([]),
    })
    .transform(({ model, added_tokens }) =>
      model.vocab.concat(added_tokens.map(({ content, id }) => [content, id])),
    ),
  "tokenizer_config.json": z
    .object({ added_tokens_decoder: z.record(z.string().regex(/^\d+$/), named).default({}) })
    .transform(({ added_tokens_decoder: added }) =>
      Object.entries(added).map(([id, { content }]) => [content, Number(id)]),
    ),
  "added_tokens.json": byName,
};

export const tokenizerFiles = Object.keys(readers);

export class Vocabulary {
  private readonly tokens: Map<string, number>;

  constructor(
    files: Files,
    private readonly size: number,
  ) {
    const present = tokenizerFiles.filter((name) => name in files);
    this.tokens = new Map(present.flatMap((name) => parseJson(files[name], name, readers[name])));
  }

  /** Takes a token's name or its ID. `subject` starts the sentence that refuses it. */
  resolve(given: string | number, subject: string): number {
    const id = typeof given === "number" ? given : this.tokens.get(given);
    if (id === undefined) {
      const cause =
        this.tokens.size > 0
          ? "which the folder's tokenizer does not have"
          : `but the folder has no tokenizer file (${tokenizerFiles.join(", ")})`;
      throw new InputError(
        `${subject} the token "${given}", ${cause}. Save the tokenizer that the model was trained with there.`,
      );
    }
    if (id >= 0 && id < this.size) return id;
    const name = id === given ? id : `"${given}" (${id})`;
    throw new InputError(
      `${subject} the token ${name}, outside the model's vocabulary of ${this.size}. Check that it is meant for this model.`,
    );
  }
}
