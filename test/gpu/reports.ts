// Work on a GPU is a process of its own, since Vulkan's loader has to be on the library path from the start.

import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect } from "vitest";

/** What a program of this folder prints, as JSON. */
export async function reportOf(name, args, env) {
  const program = fileURLToPath(new URL(name, import.meta.url));
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--expose-gc", "--import", "tsx", program, ...args],
    { env: { ...process.env, ...env }, maxBuffer: 2 ** 25 },
  );
  return JSON.parse(stdout);
}

export function expectClose(actual, expected) {
  expect(actual).toHaveLength(expected.length);
  const gaps = expected.map((number, at) => Math.abs(number - actual[at]));
  expect(Math.max(...gaps)).toBeLessThan(1e-4);
}
