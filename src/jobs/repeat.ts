// Work that a process does again and again, and that no failure may end.

import { setTimeout } from "node:timers/promises";
import { log } from "../log.js";

/** Runs `work` now and after each pause. When it fails several times in a row, only the first is logged. */
export async function repeat(
  what: string,
  pauseMs: number,
  stopping: AbortSignal,
  work: () => Promise<unknown>,
): Promise<void> {
  for (let isFailing = false; !stopping.aborted; await pause(pauseMs, stopping)) {
    try {
      await work();
      isFailing = false;
    } catch (err) {
      if (!isFailing && !stopping.aborted)
        log.warn({ err }, `${what} failed, and will be tried again`);
      isFailing = true;
    }
  }
}

/** Ends early if the signal is aborted. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal }).catch(() => {});
}
