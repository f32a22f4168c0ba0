// Keeps connections busy, and compares rates.

import { median } from "./timing.js";

export const [connections, roundMs] = [16, 3000];

/** The latency of every request that the connections get through in a round, shortest first. */
export async function saturate(request: () => Promise<unknown>): Promise<number[]> {
  const latencies: number[] = [];
  const endMs = performance.now() + roundMs;
  const connection = async (): Promise<void> => {
    for (let startMs = performance.now(); startMs < endMs; startMs = performance.now()) {
      await request();
      latencies.push(performance.now() - startMs);
    }
  };
  await Promise.all(Array.from({ length: connections }, connection));
  return latencies.sort((a, b) => a - b);
}

export async function perSecond(request: () => Promise<unknown>): Promise<number> {
  return ((await saturate(request)).length * 1000) / roundMs;
}

/** Each pair has a round's figure, and the one that it is set against. */
export function printPairs(name: string, unit: string, pairs: [number, number][]): void {
  const ratios = pairs.map(([figure, base]) => figure / base);
  const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map(
    (ratio) => ratio.toFixed(2),
  );
  const [figure, base] = [0, 1].map((at) => median(pairs.map((pair) => pair[at])).toFixed(0));
  console.log(`${name}: ${middle} (${least} to ${most}), ${figure} against ${base} ${unit}`);
}
