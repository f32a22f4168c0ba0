// Keeps twice as many clients at a server as it admits, and reports its memory and its refusals.

import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { readLimits } from "../src/limits.js";
import { median } from "./timing.js";

const [seconds, retryAfterMs, patienceMs] = [60, 1000, 500];
const clients = 2 * readLimits(process.env).requestsInFlight;

type Outcome = "answered" | "refused" | "left" | "unreached";

export async function residentMegabytes(pid: number): Promise<number> {
  const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(pid)]);
  return Number(stdout) / 1024;
}

function outcomeOf(error: NodeJS.ErrnoException): Outcome {
  if (error.code === "ECONNRESET" || error.code === "UND_ERR_CONNECT_TIMEOUT") return "unreached";
  if (error.name === "TimeoutError") return "left";
  if (error.message.includes("The server is busy")) return "refused";
  throw error;
}

/** One client in four hangs up when it has waited too long. Any other error ends the run. */
export async function overload(
  pid: number,
  request: (signal?: AbortSignal) => Promise<unknown>,
): Promise<void> {
  const timesMs: Record<Outcome, number[]> = { answered: [], refused: [], left: [], unreached: [] };
  const memory = [await residentMegabytes(pid)];
  const client = async (_: unknown, at: number): Promise<void> => {
    await setTimeout((at * retryAfterMs) / clients);
    while (memory.length <= seconds) {
      const startMs = performance.now();
      const signal = at % 4 === 0 ? AbortSignal.timeout(patienceMs) : undefined;
      const outcome = await request(signal).then((): Outcome => "answered", outcomeOf);
      timesMs[outcome].push(performance.now() - startMs);
      if (outcome === "refused") await setTimeout(retryAfterMs);
    }
  };
  const watch = async (): Promise<void> => {
    while (memory.length <= seconds)
      memory.push(await setTimeout(1000, pid).then(residentMegabytes));
  };
  await Promise.all([watch(), ...Array.from({ length: clients }, client)]);

  const [early, late] = [median(memory.slice(5, 15)), median(memory.slice(-10))];
  const [calm, first, last, most] = [memory[0], early, late, Math.max(...memory)].map(Math.round);
  console.log(
    `Memory late in ${seconds} s of ${clients} clients, against early: ${(late / early).toFixed(2)}, ${last} against ${first} MB (${calm} before, ${most} at most)`,
  );
  for (const [outcome, times] of Object.entries(timesMs)) {
    times.sort((a, b) => a - b);
    const [middle, tail] = [0.5, 0.99].map((share) =>
      Math.round(times[Math.floor(share * times.length)] ?? 0),
    );
    console.log(`  ${outcome}: ${times.length}, after ${middle} ms (99th percentile ${tail})`);
  }
}
