// The table of signals. The same code works them out in training and in service.

import { InputError } from "../../errors.js";
import type { Candidate, Evidence, Signal } from "./signal.js";
import { advice } from "./signals/advice.js";
import { blend } from "./signals/blend.js";
import { demand } from "./signals/demand.js";
import { habits } from "./signals/habits.js";
import { pairs } from "./signals/pairs.js";
import { price } from "./signals/price.js";
import { shopper } from "./signals/shopper.js";
import { succession } from "./signals/succession.js";
import { trained } from "./signals/trained.js";
import { transitions } from "./signals/transitions.js";
import { words } from "./signals/words.js";

const signals: Signal[] = [
  transitions,
  words,
  trained,
  habits,
  demand,
  pairs,
  price,
  shopper,
  blend,
  succession,
  advice,
];

export const signalNames = signals.flatMap(({ names }) => names);

/** Works out the signals that one ranker reads, in its order. */
export class SignalReader {
  /** For each signal, the column of each of its names, or -1 if that is not read. */
  private readonly parts: { signal: Signal; columns: number[]; values: Float32Array }[];

  constructor(readonly names: readonly string[]) {
    const unknown = names.find((name) => !signalNames.includes(name));
    if (unknown)
      throw new InputError(
        `The model reads the signal "${unknown}", so it comes from a later Espalier. Upgrade this one.`,
      );
    this.parts = signals
      .map((signal) => ({
        signal,
        columns: signal.names.map((name) => names.indexOf(name)),
        values: new Float32Array(signal.names.length),
      }))
      .filter(({ columns }) => columns.some((column) => column >= 0));
  }

  /** [candidate, signal] */
  read(evidence: Evidence, candidates: Candidate[]): Float32Array {
    const width = this.names.length;
    const all = new Float32Array(candidates.length * width);
    for (const { signal, columns, values } of this.parts) {
      const measure = signal.prepare(evidence);
      for (let at = 0; measure && at < candidates.length; at++) {
        measure(candidates[at], values);
        for (let place = 0; place < columns.length; place++) {
          if (columns[place] >= 0) all[at * width + columns[place]] = values[place];
          values[place] = 0;
        }
      }
    }
    return all;
  }
}
