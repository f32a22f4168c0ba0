// Reads an item-to-codes file: { "item": ["<a_12>", "<b_7>"] }, or { "item": [12, 7] }.

import { z } from "zod";
import { grown } from "../../../engine/grow.js";
import { InputError } from "../../../errors.js";
import { forEachJsonEntry } from "../../json-file.js";
import type { ItemCodes } from "./model.js";
import type { Vocabulary } from "./vocabulary.js";

type Given = string | number;

const mostCodes = 2 ** 16;
const mostLevels = 16;

const codesShape = {
  whole: "Give an object with a list of codes for each item ID",
  value: z.array(
    z.union([z.string(), z.int()], "Give a token's name or a whole number"),
    "Give a list",
  ),
};

export function readCodes(
  file: { name: string; bytes: Uint8Array },
  vocabulary: Vocabulary,
  tokenOffsets?: number[],
): ItemCodes & { ids: string[] } {
  const ids: string[] = [];
  let codes = new Uint16Array(0);
  /** The token of each code, for each level. */
  let levels: Map<number, number>[] = [];
  forEachJsonEntry(file.bytes, file.name, codesShape, (id, own) => {
    const row = ids.push(id) - 1;
    if (row === 0) {
      checkDepth(id, own.length, file.name, tokenOffsets);
      levels = own.map(() => new Map());
    }
    const depth = levels.length;
    if (own.length !== depth) {
      throw new InputError(
        `In ${file.name}, the item "${id}" has ${own.length} codes, and "${ids[0]}" has ${depth}. Give every item as many.`,
      );
    }
    codes = grown(codes, ids.length * depth);
    const subject = `In ${file.name}, the item "${id}" has`;
    own.map(digitsAsNumber).forEach((given, level) => {
      const code = codeOf(given, subject);
      const token =
        typeof given === "string"
          ? vocabulary.resolve(given, subject)
          : vocabulary.resolve(
              offsetOf(code, level, tokenOffsets, subject) + code,
              `${subject} the code ${code}, which is`,
            );
      if ((levels[level].get(code) ?? token) !== token) {
        throw new InputError(
          `${subject} the token "${given}", and another token on that level has the number ${code} too. Number each level's tokens apart.`,
        );
      }
      levels[level].set(code, token);
      codes[row * depth + level] = code;
    });
  });
  if (ids.length === 0) throw new InputError(`${file.name} has no items. Give each item's codes.`);

  const depth = levels.length;
  codes = codes.slice(0, ids.length * depth);
  const codebookSize = 8 * Math.ceil((codes.reduce((a, b) => Math.max(a, b)) + 1) / 8);
  const tokens = new Int32Array(depth * codebookSize);
  levels.forEach((own, level) => {
    for (const [code, token] of own) tokens[level * codebookSize + code] = token;
  });
  return { ids, depth, codebookSize, codes, tokens };
}

function checkDepth(id: string, depth: number, name: string, tokenOffsets?: number[]): void {
  if (depth < 1 || depth > mostLevels) {
    throw new InputError(
      `In ${name}, the item "${id}" has ${depth} codes. Give from 1 to ${mostLevels}.`,
    );
  }
  if (tokenOffsets && ![1, depth].includes(tokenOffsets.length)) {
    throw new InputError(
      `--token-offsets has ${tokenOffsets.length} numbers, but the IDs in ${name} have ${depth} levels. Give one for each, or one for all.`,
    );
  }
}

/** Most tokenizers have a token named "7", so as a name it would pass, with the wrong token. */
function digitsAsNumber(given: Given): Given {
  return typeof given === "string" && /^\d+$/.test(given) ? Number(given) : given;
}

/** A named token's code is the last number in its name. */
function codeOf(given: Given, subject: string): number {
  const code = typeof given === "number" ? given : Number(given.match(/\d+/g)?.at(-1));
  if (code >= 0 && code < mostCodes) return code;
  throw new InputError(
    `${subject} the code ${JSON.stringify(given)}. Give a number from 0 to ${mostCodes - 1}, counted from its level's place in --token-offsets, or a token with one in its name, such as <a_12>.`,
  );
}

function offsetOf(
  code: number,
  level: number,
  offsets: number[] | undefined,
  subject: string,
): number {
  if (!offsets) {
    throw new InputError(
      `${subject} the integer code ${code}. Say which token is code 0 of each level, as in --token-offsets 1,257,513, or give --token-offsets 0 if the codes are token IDs.`,
    );
  }
  const offset = offsets[level] ?? offsets[0];
  const end = Math.min(...offsets.filter((other) => other > offset));
  if (offset + code < end) return offset;
  throw new InputError(
    `${subject} the code ${code} on level ${level + 1}, where --token-offsets leaves room for codes up to ${end - offset - 1}. Check the offsets.`,
  );
}
