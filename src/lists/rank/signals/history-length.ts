// The same for all candidates. It lets the ranker weigh the others differently for a long history.

import { clamp } from "es-toolkit/math";
import type { Signal } from "../signal.js";

export const historyLength: Signal = {
  names: ["the history's length"],
  of: ({ profile, items }) => [
    new Float32Array(items.length).fill(Math.log(clamp(profile.history.length, 1, 100)) / 4),
  ],
};
