// The log of a server or a worker: one JSON object a line, on standard error.

import { destination, levels, pino, stdTimeFunctions } from "pino";
import { InputError } from "./errors.js";

export const log = pino(
  {
    level: "warn",
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // An error's other fields may hold a statement's values, or a connection's password.
    serializers: {
      err: ({ name, message, stack, code }: NodeJS.ErrnoException) => ({
        name,
        message,
        code,
        stack,
      }),
    },
  },
  destination({ dest: 2, sync: false }),
);

export function setLogLevel(level: string): void {
  const known = [...Object.keys(levels.values), "silent"];
  if (!known.includes(level))
    throw new InputError(`ESPALIER_LOG_LEVEL is "${level}". Use one of: ${known.join(", ")}.`);
  log.level = level;
}
