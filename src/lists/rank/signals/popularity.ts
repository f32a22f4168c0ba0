// How many events a candidate had when the model was trained.

import type { Signal } from "../signal.js";

export const popularity: Signal = {
  names: ["popularity"],
  of({ profile, rows }) {
    const { eventCounts } = profile.facts.tables;
    const column = new Float32Array(rows.length);
    for (let at = 0; at < rows.length; at++) {
      if (rows[at] >= 0) column[at] = Math.log1p(eventCounts[rows[at]]) / 4;
    }
    return [column];
  },
};
