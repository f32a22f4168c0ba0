// How strongly a candidate follows the history's items in other users' histories.

import type { Signal } from "../signal.js";

export const pairs: Signal = {
  names: ["follows the last item", "follows the history"],
  of: ({ profile, rows }) =>
    [profile.afterLast, profile.afterAll].map(({ values }) => {
      const column = new Float32Array(rows.length);
      for (let at = 0; at < rows.length; at++) {
        if (rows[at] >= 0 && values[rows[at]] > 0) column[at] = Math.log1p(3 * values[rows[at]]);
      }
      return column;
    }),
};
