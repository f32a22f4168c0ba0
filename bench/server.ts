// A real `espalier serve` in a process of its own, and a client that adds little to what is timed.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Pool } from "undici";

export interface Server {
  /** Throws on any error, a mutation's userErrors included. */
  ask<Data>(query: string, variables?: object, signal?: AbortSignal): Promise<Data>;
  pid: number;
  /** Gives the most memory that the process held. */
  stop(): Promise<{ peakMegabytes: number }>;
}

const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const reportPeak = `data:text/javascript,process.on("exit", () => console.log("peak", process.resourceUsage().maxRSS))`;
const key = "the-key-of-the-benchmark";

interface Running {
  pid: number;
  lines: AsyncIterator<string>;
  interrupt(): void;
  finish(): Promise<{ peakMegabytes: number }>;
}

export function startCommand(args: string[]): Running {
  const child = spawn(process.execPath, ["--import", reportPeak, main, ...args], {
    env: { ...process.env, ESPALIER_ADMIN_KEY: key },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (text) => (output.stdout += text));
  child.stderr.on("data", (text) => (output.stderr += text));
  const closed = once(child, "close");
  return {
    pid: child.pid as number,
    lines: createInterface(child.stdout)[Symbol.asyncIterator](),
    interrupt: () => void child.kill("SIGINT"),
    async finish(): Promise<{ peakMegabytes: number }> {
      const [status] = await closed;
      if (status !== 0) throw new Error(output.stderr);
      return { peakMegabytes: Math.round(Number(/peak (\d+)\n$/.exec(output.stdout)?.[1]) / 1024) };
    },
  };
}

/** `args` start with serve or demo. */
export async function startServer(args: string[]): Promise<Server> {
  const { pid, lines, interrupt, finish } = startCommand([...args, "--port", "0"]);
  let origin: string | undefined;
  while (!origin) {
    const line = await lines.next();
    if (line.done) await finish();
    origin = /^Serving GraphQL at (\S+)\/graphql/.exec(line.value)?.[1];
  }
  const pool = new Pool(origin);
  return {
    pid,
    async ask<Data>(query: string, variables?: object, signal?: AbortSignal): Promise<Data> {
      const { body } = await pool.request({
        path: "/graphql",
        method: "POST",
        headers: { "content-type": "application/json", authorization: `Bearer ${key}` },
        body: JSON.stringify({ query, variables }),
        signal,
      });
      const text = await body.text();
      if (/"errors":|"userErrors":\[\{/.test(text)) throw new Error(text);
      return JSON.parse(text).data;
    },
    async stop(): Promise<{ peakMegabytes: number }> {
      await pool.close();
      interrupt();
      return finish();
    },
  };
}
