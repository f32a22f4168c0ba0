// The score that the list would go by with no model. It spares the ranker learning that formula again.

import { likelihood } from "../blends.js";
import { type Signal, signalOf } from "../signal.js";

export const blend: Signal = signalOf(["likelihood by the counts"], (evidence) => {
  const scoreOf = likelihood(evidence);
  return (candidate, values) => {
    values[0] = Math.log1p(200 * scoreOf(candidate, 0)) / 3;
  };
});
