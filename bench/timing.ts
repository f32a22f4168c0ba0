// Times things in turns, so that a machine that speeds up or slows down moves them all alike.

/** Does any set-up, then gives what is to be timed. */
export type Trial = (turn: number) => Promise<() => Promise<unknown>> | (() => Promise<unknown>);

const rounds = 5;

/** For each trial, its median milliseconds in each of five rounds, after one round of warming up. */
export async function interleave<Name extends string>(
  trials: Record<Name, Trial>,
  turnsPerRound: number,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(trials) as Name[];
  const times = names.map((): number[] => []);
  for (let turn = 0; turn < (rounds + 1) * turnsPerRound; turn++) {
    for (const place of names.keys()) {
      // The order rotates, so that no trial always pays for what another left behind.
      const at = (place + turn) % names.length;
      const timed = await trials[names[at]](turn);
      const startMs = performance.now();
      await timed();
      times[at].push(performance.now() - startMs);
    }
  }
  const medians = (all: number[]): number[] =>
    Array.from({ length: rounds }, (_, round) =>
      median(all.slice((round + 1) * turnsPerRound, (round + 2) * turnsPerRound)),
    );
  return Object.fromEntries(names.map((name, at) => [name, medians(times[at])])) as Record<
    Name,
    number[]
  >;
}

export function median(numbers: number[]): number {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/** The median ratio of the rounds, the lowest and highest, and the times behind it. */
export function printRatio(name: string, timesMs: number[], baseMs: number[]): void {
  const ratios = timesMs.map((time, round) => time / baseMs[round]);
  const [middle, least, most, time, base] = [
    median(ratios),
    Math.min(...ratios),
    Math.max(...ratios),
    median(timesMs),
    median(baseMs),
  ].map((figure) => figure.toFixed(2));
  console.log(`${name.padEnd(58)} ${middle} (${least} to ${most})   ${time} ms against ${base} ms`);
}
