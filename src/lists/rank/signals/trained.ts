// How many events a candidate had when the model was trained, and how many the network has to go by.

import { clamp } from "es-toolkit/math";
import { type Signal, signalOf } from "../signal.js";

export const trained: Signal = signalOf(
  ["popularity", "the history's length", "new since the training"],
  ({ profile }) => {
    if (!profile) return undefined;
    const { eventCounts } = profile.facts.tables;
    const length = Math.log(clamp(profile.subject.length, 1, 100)) / 4;
    return ({ row }, values) => {
      if (row >= 0) values[0] = Math.log1p(eventCounts[row]) / 4;
      values[1] = length;
      values[2] = Number(row < 0);
    };
  },
);
