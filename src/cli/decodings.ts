// Reads what --decoding gives: the options of a request, as name=value.

import { InputError } from "../errors.js";
import type { Limits } from "../limits.js";
import { listOptionsOf } from "../lists/request.js";
import { choice, flag, integer, readSettings, text } from "../models/settings.js";
import type { Decoding } from "../training/evaluation/asker.js";
import { pairsIn } from "./model-options.js";

const options = {
  strategy: choice("AUTO", "BEAM", "EXHAUSTIVE").default("AUTO", "As in a request."),
  rescore: flag().default(true, "As in a request."),
  beamWidth: integer(1, 2 ** 31 - 1).derived("a request's", "As in a request."),
  levelWeights: text().default("", "Numbers with commas."),
};

/** Each decoding is stored under the text that it was read from. */
export function decodingsIn(texts: string[], limits: Limits): Record<string, Decoding> {
  return Object.fromEntries(
    texts.map((given) => [given, given === "unconstrained" ? given : decodingIn(given, limits)]),
  );
}

function decodingIn(given: string, limits: Limits): Decoding {
  const { levelWeights: weights, ...rest } = readSettings(
    options,
    pairsIn("--decoding", given),
    "--decoding",
  );
  const levelWeights = weights ? weights.split(",").map(Number) : undefined;
  if (levelWeights?.some(Number.isNaN)) {
    throw new InputError(
      `--decoding: levelWeights is "${weights}". Give numbers with commas, as in 1,0.5,0.`,
    );
  }
  const decoding = { ...rest, levelWeights };
  // Refuses now what a request would, and not after the training.
  listOptionsOf({ options: decoding }, 0, limits);
  return decoding;
}
