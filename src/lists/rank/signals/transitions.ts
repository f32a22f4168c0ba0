// How strongly a candidate followed the history's items, in all the events that the model was trained on.

import { type Signal, signalOf } from "../signal.js";

export const transitions: Signal = signalOf(
  ["follows the last item", "follows the history"],
  ({ profile }) =>
    profile &&
    (({ row }, values) => {
      if (row < 0) return;
      const [last, all] = [profile.afterLast.values[row], profile.afterAll.values[row]];
      if (last > 0) values[0] = Math.log1p(3 * last);
      if (all > 0) values[1] = Math.log1p(3 * all);
    }),
);
