// What every fit in this folder is given besides its data.

import type { Random } from "../tensor/random.js";

export interface Fitting {
  random: Random;
  threads: number;
  /** Called between runs. It may throw, to stop the fit. */
  onProgress(done: number, total: number): void;
}
