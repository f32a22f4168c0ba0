// Finds out which devices this machine has.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Device } from "./device.js";

const probeLimitMs = 30_000;

/**
 * Undefined if the device works. It runs a small graph in another process, which a bad driver may
 * crash or fill with warnings.
 */
export function failureOf(device: Device): Promise<string | undefined> {
  // Through dist/, so that it also resolves when this file runs from src/.
  const probe = fileURLToPath(new URL("../../dist/tensor/probe.js", import.meta.url));
  const options = { timeout: probeLimitMs };
  return new Promise((resolve) => {
    execFile(process.execPath, [probe, device], options, (error, printed, logged) => {
      if (!error) return resolve(undefined);
      const ending = error.killed
        ? "It did not answer"
        : `It crashed (${error.signal ?? error.code})`;
      // The runtime only logs which library is missing, and throws a message with no name in it.
      const cause = /Failed to load library .*/.exec(logged)?.[0] ?? printed;
      resolve(cause.replace(/\s+/g, " ").trim() || ending);
    });
  });
}

export function hasNvidiaCard(): boolean {
  return existsSync("/dev/nvidiactl");
}
