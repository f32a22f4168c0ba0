// Titles as tokens: the catalog's own words, or a base model's pieces.

import { Tokenizer } from "@huggingface/tokenizers";
import { z } from "zod";
import { wordsOf } from "../../../search/words.js";
import { parseJson } from "../../json-file.js";

/** Word w is token w + 1, after the separator. A base model has its tokenizer.json. */
export type Vocabulary = { words: string[] } | { tokenizer: Uint8Array };

export interface TitleCoder {
  /** Starts every title, and so ends the one before. */
  separator: number;
  /** Empty for a title with nothing that the vocabulary has. */
  encode(title: string | null | undefined): number[];
  /** For text that is no title, and is not cut. */
  encodeWhole(text: string): number[];
  decode(tokens: number[]): string;
}

/** More than the tokens of a title can hold, so that a long one is not split up in vain. */
const charactersPerToken = 40;

/** Keeps the words in the most events. Each title adds 1, so items with no events count too. */
export function learnVocabulary(
  titles: (string | null)[],
  eventCounts: Int32Array,
  { vocabularySize, titleLength }: { vocabularySize: number; titleLength: number },
): { words: string[] } {
  const counts = new Map<string, number>();
  titles.forEach((title, row) => {
    for (const word of firstWords(title, titleLength).slice(0, titleLength)) {
      counts.set(word, (counts.get(word) ?? 0) + eventCounts[row] + 1);
    }
  });
  const ranked = [...counts].sort(([, a], [, b]) => b - a);
  return { words: ranked.slice(0, vocabularySize).map(([word]) => word) };
}

export function titleCoder(vocabulary: Vocabulary, titleLength: number): TitleCoder {
  if ("words" in vocabulary) {
    const { words } = vocabulary;
    const tokenOf = new Map(words.map((word, at) => [word, at + 1]));
    return {
      separator: 0,
      encode: (title) =>
        firstWords(title, titleLength)
          .flatMap((word) => tokenOf.get(word) ?? [])
          .slice(0, titleLength),
      encodeWhole: (text) => wordsOf(text).flatMap((word) => tokenOf.get(word) ?? []),
      decode: (tokens) => tokens.map((token) => words[token - 1]).join(" "),
    };
  }
  const tokenizer = new Tokenizer(
    parseJson(vocabulary.tokenizer, "tokenizer.json", z.looseObject({})),
    {},
  );
  const idsOf = (text: string): number[] =>
    tokenizer.encode(text, { add_special_tokens: false }).ids;
  return {
    separator: idsOf("\n")[0],
    encodeWhole: idsOf,
    encode(title): number[] {
      const line = title
        ?.slice(0, charactersPerToken * titleLength)
        .replace(/\s+/g, " ")
        .trim();
      return line ? idsOf(line).slice(0, titleLength) : [];
    },
    // A title that is cut inside a character ends in a replacement mark.
    decode: (tokens) =>
      tokenizer
        .decode(tokens, { skip_special_tokens: true, clean_up_tokenization_spaces: false })
        .replaceAll("\ufffd", "")
        .trim(),
  };
}

function firstWords(title: string | null | undefined, titleLength: number): string[] {
  return wordsOf(title?.slice(0, charactersPerToken * titleLength) ?? "");
}
