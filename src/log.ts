// The log of a server or a worker: one JSON object a line, on standard error.

import { destination, levels, pino, stdTimeFunctions } from "pino";
import { InputError, shortened } from "./errors.js";
import { printableLines } from "./printable.js";

export const log = pino(
  {
    level: "warn",
    // JSON leaves some control characters as they are.
    hooks: { streamWrite: printableLines },
    timestamp: stdTimeFunctions.isoTime,
    formatters: { level: (level) => ({ level }) },
    // An error's other fields may hold a statement's values, or a connection's password.
    serializers: {
      err: ({ name, message, stack, code }: NodeJS.ErrnoException) => ({
        name,
        message: message && shortened(message),
        code,
        stack: stack?.replace(message, shortened),
      }),
    },
  },
  // A write for each line would take a tenth of a request's work. What waits is written at the exit.
  destination({ dest: 2, sync: false, minLength: 8192, periodicFlush: 200 }),
);

export function setLogLevel(level: string): void {
  const known = [...Object.keys(levels.values), "silent"];
  if (!known.includes(level))
    throw new InputError(`ESPALIER_LOG_LEVEL is "${level}". Use one of: ${known.join(", ")}.`);
  log.level = level;
}
