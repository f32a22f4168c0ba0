// Ctrl-C and SIGTERM as a signal, so that a command stops between two steps and closes its database.

import { InputError } from "../errors.js";

/** A second Ctrl-C ends the process at once. */
export function interruption(message: string): AbortSignal {
  const controller = new AbortController();
  const interrupt = (): void => controller.abort(new InputError(message));
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  return controller.signal;
}
