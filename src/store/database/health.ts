// What a process knows to be wrong with its database.

import { diskFullMessage } from "./failures.js";

export class Health {
  /** Why no statement gets an answer. */
  outage?: string;
  /** Writes fail, and reads may go on. */
  isDiskFull = false;

  get problem(): string | undefined {
    return this.outage ?? (this.isDiskFull ? diskFullMessage : undefined);
  }
}
