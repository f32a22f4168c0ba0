// The table of signals. The same code works them out in training and in service.

import type { HistoryProfile } from "../../models/facts/history-profile.js";
import type { Signal } from "./signal.js";
import { historyLength } from "./signals/history-length.js";
import { pairs } from "./signals/pairs.js";
import { popularity } from "./signals/popularity.js";
import { words } from "./signals/words.js";

/** Add to the end only: a stored ranker reads as many of them as there were when it was fitted. */
const signals: Signal[] = [pairs, words, popularity, historyLength];

export const signalNames = signals.flatMap(({ names }) => names);

/** [item, signal], of the first `count` signals. With `areNew`, as if no item had any events. */
export function signalsOf(
  profile: HistoryProfile,
  items: Int32Array,
  count: number,
  areNew = false,
): Float32Array {
  const rows = new Int32Array(items.length).fill(-1);
  if (!areNew) for (let at = 0; at < items.length; at++) rows[at] = profile.facts.rowOf(items[at]);
  const values = new Float32Array(items.length * count);
  let place = 0;
  for (const signal of signals) {
    if (place >= count) break;
    for (const column of signal.of({ profile, items, rows }).slice(0, count - place)) {
      for (let at = 0; at < items.length; at++) values[at * count + place] = column[at];
      place++;
    }
  }
  return values;
}
