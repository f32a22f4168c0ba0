// The settings of a process that runs until it is stopped.

import { InputError } from "../errors.js";
import { setLogLevel } from "../log.js";

export interface Operation {
  keepEventsDays?: number;
  /** How long a server that is told to stop goes on answering while it says that it is not ready. */
  drainSeconds?: number;
}

export function readOperation(defaultLogLevel = "info"): Operation {
  setLogLevel(process.env.ESPALIER_LOG_LEVEL || defaultLogLevel);
  return {
    keepEventsDays: readCount("ESPALIER_KEEP_EVENTS_DAYS"),
    drainSeconds: readCount("ESPALIER_DRAIN_SECONDS"),
  };
}

function readCount(variable: string): number | undefined {
  const text = process.env[variable];
  if (!text) return undefined;
  if (/^[1-9]\d{0,4}$/.test(text)) return Number(text);
  throw new InputError(
    `${variable} is "${text}". Set it to a whole number from 1 to 99999, or unset it.`,
  );
}
