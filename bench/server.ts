// A real `espalier serve` in a process of its own, and a client that adds little to what is timed.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { Pool } from "undici";

export interface Usage {
  /** The most memory that the process held. */
  peakMegabytes: number;
  /** Of all its threads together. */
  processorSeconds: number;
}

export interface Server {
  /** Throws on any error, a mutation's userErrors included. */
  ask<Data>(
    query: string,
    variables?: object,
    options?: { signal?: AbortSignal; key?: string },
  ): Promise<Data>;
  pid: number;
  origin: string;
  /** The end of its standard error. */
  log(): string;
  stop(): Promise<Usage>;
  kill(): Promise<void>;
}

export const main = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const reportUsage = `data:text/javascript,process.on("exit", () => console.log(JSON.stringify(process.resourceUsage())))`;
export const adminKey = "the-key-of-the-benchmark";

interface Running {
  pid: number;
  lines: AsyncIterator<string>;
  log(): string;
  interrupt(): void;
  kill(): Promise<void>;
  finish(): Promise<Usage>;
}

/** `program` is the command of another build, or a list of options for Node that ends in a command. */
export function startCommand(
  args: string[],
  settings = {},
  program: string | string[] = main,
): Running {
  const child = spawn(process.execPath, ["--import", reportUsage, program, ...args].flat(), {
    env: { ...process.env, ...settings, ESPALIER_ADMIN_KEY: adminKey },
  });
  const output = { stdout: "", stderr: "" };
  child.stdout.on("data", (text) => (output.stdout += text));
  child.stderr.on("data", (text) => (output.stderr = `${output.stderr}${text}`.slice(-100_000)));
  const closed = once(child, "close");
  return {
    pid: child.pid as number,
    lines: createInterface(child.stdout)[Symbol.asyncIterator](),
    log: () => output.stderr,
    interrupt: () => void child.kill("SIGINT"),
    async kill(): Promise<void> {
      child.kill("SIGKILL");
      await closed;
    },
    async finish(): Promise<Usage> {
      const [status] = await closed;
      if (status !== 0) throw new Error(output.stderr);
      const usage: NodeJS.ResourceUsage = JSON.parse(output.stdout.trimEnd().replace(/^.*\n/s, ""));
      return {
        peakMegabytes: Math.round(usage.maxRSS / 1024),
        processorSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
      };
    },
  };
}

/** `args` start with serve or demo. */
export async function startServer(
  args: string[],
  settings = {},
  program: string | string[] = main,
): Promise<Server> {
  const { pid, lines, log, interrupt, finish, kill } = startCommand(
    [...args, "--port", "0"],
    settings,
    program,
  );
  let origin: string | undefined;
  while (!origin) {
    const line = await lines.next();
    if (line.done) await finish();
    origin = /^Serving GraphQL at (\S+)\/graphql/.exec(line.value)?.[1];
  }
  const pool = new Pool(origin);
  return {
    pid,
    origin,
    log,
    kill: () => kill().then(() => pool.destroy()),
    async ask(query, variables, { signal, key = adminKey } = {}) {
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
    async stop(): Promise<Usage> {
      await pool.close();
      interrupt();
      return finish();
    },
  };
}

/** A shop is a data folder, or the URL of a PostgreSQL database. */
export function settingsOf(shop: string): Record<string, string> {
  return /^postgres(ql)?:/.test(shop)
    ? { DATABASE_URL: shop }
    : { ESPALIER_DATA: shop, DATABASE_URL: "" };
}

/** The IDs of the first users, or of the first items. */
export async function idsIn(
  server: Server,
  field: "users" | "items",
  most = 2000,
): Promise<string[]> {
  type Page = { nodes: { id: string }[]; pageInfo: { endCursor: string; hasNextPage: boolean } };
  const query = `query ($after: String) {
    page: ${field}(first: 500, after: $after) { nodes { id } pageInfo { endCursor hasNextPage } } }`;
  const ids: string[] = [];
  for (let page: Page | undefined; ids.length < most && page?.pageInfo.hasNextPage !== false; ) {
    ({ page } = await server.ask<{ page: Page }>(query, { after: page?.pageInfo.endCursor }));
    ids.push(...page.nodes.map(({ id }) => id));
  }
  return ids;
}
