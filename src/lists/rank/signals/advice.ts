// What another kind of model makes of a candidate. These are filled in where that model runs.

import { adviceNames } from "../../../models/ranker/advice.js";
import { type Signal, signalOf } from "../signal.js";

export const advice: Signal = signalOf(adviceNames, () => undefined);
