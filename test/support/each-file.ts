// Runs before each test file. Files share a process, since loading the modules takes longer than
// most of them do, so each must leave nothing behind.

import { readFileSync } from "node:fs";
import { afterAll, vi } from "vitest";
import { cleanUp } from "./cleanups.js";

// While this is alive, every embedded database of the process shares its compiled code.
const wasm = new URL("pglite.wasm", import.meta.resolve("@electric-sql/pglite"));
globalThis.pgliteModule ??= new WebAssembly.Module(readFileSync(wasm));

afterAll(async () => {
  await cleanUp();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
});
