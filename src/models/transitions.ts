// Which items follow which, by counting.

import { RowSums } from "../engine/row-sums.js";
import { buildSparse } from "../tensor/sparse.js";
import { countEvents, type Histories } from "./histories.js";

/** Events at most this far apart in a history are a pair. */
const [reach, soonReach] = [8, 3];
const mostCount = 2 ** 16 - 1;
const backwardShare = 0.6;
const mostPerRow = 100;
/** A large catalog keeps fewer for each row, so that the table stays near 100 MB. */
const mostEntries = 12_000_000;
/** What an event counts for, against the one after it. */
export const ageing = 0.7;
/** Older events count for less than a thousandth. */
export const longestHistory = 20;

/** CSR layout, in shared memory: row r leads to the rows from offsets[r] up to offsets[r + 1]. */
export interface Transitions {
  offsets: Int32Array; // [row + 1]
  rows: Int32Array; // [entry]
  weights: Float32Array; // [entry]
  /** How often the entry's row came straight after, and within three events. Missing in a model of format 2. */
  nextCounts?: Uint16Array; // [entry]
  soonCounts?: Uint16Array; // [entry]
}

export function countTransitions(histories: Histories, rowCount: number): Transitions {
  const { items } = histories;
  const counts = countEvents(histories, rowCount);
  const damping = Float32Array.from(counts, (count) => count ** -0.15);
  const users = new Int32Array(items.length);
  histories.offsets.forEach((start, user) => {
    users.fill(user, start, histories.offsets[user + 1]);
  });
  const eventsOf = buildSparse(rowCount, items.length, (visit) => {
    for (let event = 0; event < items.length; event++) visit(items[event], event, 1);
  });

  const activeRows = counts.reduce((sum, count) => sum + Math.sign(count), 0);
  const perRow = Math.min(mostPerRow, Math.ceil(mostEntries / activeRows));
  const room = counts.reduce((sum, count) => sum + Math.min(perRow, 2 * reach * count), 0);
  const [rows, weights] = [new Int32Array(room), new Float32Array(room)];
  const offsets = new Int32Array(new SharedArrayBuffer(4 * (rowCount + 1)));
  const [nextCounts, soonCounts] = [new Uint16Array(room), new Uint16Array(room)];
  const [sums, nexts, soons] = [0, 0, 0].map(() => new RowSums(rowCount));
  let filled = 0;
  for (let from = 0; from < rowCount; from++) {
    for (let at = eventsOf.offsets[from]; at < eventsOf.offsets[from + 1]; at++) {
      const event = eventsOf.columns[at];
      const last = Math.min(items.length - 1, event + reach);
      for (let other = Math.max(0, event - reach); other <= last; other++) {
        if (users[other] !== users[event] || items[other] === from) continue;
        if (other === event + 1) nexts.add(items[other], 1);
        if (other > event && other <= event + soonReach) soons.add(items[other], 1);
        const share = other > event ? 1 : backwardShare;
        sums.add(
          items[other],
          (share * damping[items[other]]) / Math.sqrt(Math.abs(other - event)),
        );
      }
    }
    for (const row of sums.best(perRow)) {
      rows[filled] = row;
      nextCounts[filled] = Math.min(mostCount, nexts.values[row]);
      soonCounts[filled] = Math.min(mostCount, soons.values[row]);
      weights[filled++] = sums.values[row] / Math.sqrt(counts[from]);
    }
    for (const one of [sums, nexts, soons]) one.clear();
    offsets[from + 1] = filled;
  }
  const table = {
    offsets,
    rows: new Int32Array(new SharedArrayBuffer(4 * filled)),
    weights: new Float32Array(new SharedArrayBuffer(4 * filled)),
    nextCounts: new Uint16Array(new SharedArrayBuffer(2 * filled)),
    soonCounts: new Uint16Array(new SharedArrayBuffer(2 * filled)),
  };
  table.nextCounts.set(nextCounts.subarray(0, filled));
  table.soonCounts.set(soonCounts.subarray(0, filled));
  table.rows.set(rows.subarray(0, filled));
  table.weights.set(weights.subarray(0, filled));
  return table;
}

/** Adds what the latest rows of a history lead to, each less for its age. */
export function addTransitions(
  sums: RowSums,
  table: Transitions,
  history: ArrayLike<number>,
): void {
  for (let age = 0; age < Math.min(longestHistory, history.length); age++)
    addTransitionsFrom(sums, table, history[history.length - 1 - age], ageing ** age);
}

/** -1 is no row. */
export function addTransitionsFrom(
  sums: RowSums,
  { offsets, rows, weights }: Transitions,
  from: number,
  share: number,
): void {
  if (from < 0) return;
  for (let at = offsets[from]; at < offsets[from + 1]; at++)
    sums.add(rows[at], share * weights[at]);
}
