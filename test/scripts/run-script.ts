// Runs one of the project's scripts on another folder than the project's own.

import { spawnSync } from "node:child_process";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const tsx = createRequire(import.meta.url).resolve("tsx");

export function runScript(name, cwd) {
  const args = ["--import", tsx, resolve("scripts", name)];
  const { status, stdout } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  return { status, stdout };
}
