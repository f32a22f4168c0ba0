// Runs the built command line as a user would.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { nodeFlags } from "./node-flags.js";

const main = fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url));

export function startEspalier(args, { cwd, env, program = main } = {}) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => name !== "DATABASE_URL" && !name.startsWith("ESPALIER_"),
  );
  const child = spawn(process.execPath, [...nodeFlags, program, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ESPALIER_LOG_LEVEL: "warn", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
      child.emit("output");
    });
  }
  const finished = once(child, "close").then(([status]) => ({ ...output, status }));

  /** The match, once the command has printed it. */
  async function printed(pattern) {
    for (let ended = false; ; ) {
      const match = pattern.exec(output.stdout + output.stderr);
      if (match) return match;
      if (ended) throw new Error(`It never printed ${pattern}:\n${output.stdout}${output.stderr}`);
      ended = await Promise.race([once(child, "output").then(() => false), finished.then(Boolean)]);
    }
  }
  return { child, finished, printed };
}

/** The options with which a command works on that database. */
export function onDatabase({ location }) {
  return {
    env: location.url ? { DATABASE_URL: location.url } : { ESPALIER_DATA: location.folder },
  };
}

export function espalier(args, options) {
  return startEspalier(args, options).finished;
}
