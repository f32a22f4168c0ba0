// A server's start-up and memory with a shop's events, and with ten years of the same trade.
// Usage: npm run bench:counts -- DATA_FOLDER. The events need the columns user_id and timestamp.

import { appendFileSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { stringify } from "csv-stringify/sync";
import { startCommand, startServer } from "./server.js";
import { interleave, median, printRatio } from "./timing.js";

const data = process.argv[2];
if (!data) throw new Error("Give the folder that holds items.csv and events.csv.");
const events: Record<string, string>[] = parse(readFileSync(join(data, "events.csv")), {
  columns: true,
});
const yearMs = 365 * 86_400_000;
const scratch = mkdtempSync(join(tmpdir(), "espalier-bench-"));

/** Each copy of the events is a year earlier, with users and orders of its own. */
async function shopWith(copies: number): Promise<string[]> {
  const [file, storage] = [join(scratch, `${copies}.csv`), ["--data", join(scratch, `${copies}`)]];
  for (let years = copies - 1; years >= 0; years--) {
    const copy = events.map((event) => ({
      ...event,
      user_id: `${years}-${event.user_id}`,
      ...(event.order_id && { order_id: `${years}-${event.order_id}` }),
      timestamp: new Date(Date.parse(event.timestamp) - years * yearMs).toISOString(),
    }));
    appendFileSync(file, stringify(copy, { header: years === copies - 1 }));
  }
  await startCommand(["import", "items", join(data, "items.csv"), ...storage]).finish();
  await startCommand(["import", "events", file, ...storage]).finish();
  return storage;
}

try {
  const shops = { small: await shopWith(1), large: await shopWith(10) };
  const peaks = { small: [] as number[], large: [] as number[] };
  let stopLast = async (): Promise<unknown> => undefined;
  const startOf = (size: keyof typeof shops) => async (): Promise<() => Promise<void>> => {
    await stopLast();
    return async () => {
      const server = await startServer(["serve", ...shops[size]]);
      stopLast = async () => peaks[size].push((await server.stop()).peakMegabytes);
      await server.ask(`{ recommendations(userId: "0-${events[0].user_id}") { nodes { id } } }`);
    };
  };
  const timesMs = await interleave({ small: startOf("small"), large: startOf("large") }, 1);
  await stopLast();
  printRatio("To the first list, with ten times the events", timesMs.large, timesMs.small);
  console.log(`Peak memory: ${median(peaks.large)} MB against ${median(peaks.small)} MB`);
} finally {
  rmSync(scratch, { recursive: true });
}
