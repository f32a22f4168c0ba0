// Cuts histories into training batches of one fixed shape. A lane is a row of a batch, and a window
// is a stretch of one history. Short windows share a lane, so that little is padding.

import type { Random } from "../tensor/random.js";
import type { Histories } from "./histories.js";

/** Both arrays are [lane, position]. */
export interface Lanes {
  events: Int32Array;
  /** Which of the batch's windows a position belongs to, from 1; 0 is padding. */
  windows: Int32Array;
  /** How many positions are not padding. */
  size: number;
}

export interface LaneShape {
  lanes: number;
  length: number;
  /** How many of each user's last events get no position. */
  tail: number;
}

/** Window w is lengths[w] events in a row, from starts[w] on. */
interface Windows {
  starts: number[];
  lengths: number[];
}

/** Each lane's windows as a linked list: start at `firsts`, and follow `nexts` until it is -1. */
interface Packed {
  firsts: number[]; // [lane]
  nexts: Int32Array; // [window]
}

/** One pass over the events, in random order. */
export function* epochLanes(
  histories: Pick<Histories, "offsets">,
  shape: LaneShape,
  random: Random,
): Generator<Lanes> {
  const { lanes, length: laneLength } = shape;
  const { starts, lengths } = cutWindows(histories, shape, random);
  const { firsts, nexts } = packLanes(lengths, laneLength, random);
  const order = random.sample(firsts.length);
  for (let first = 0; first < order.length; first += lanes) {
    const [events, windows] = [0, 0].map(() => new Int32Array(lanes * laneLength));
    let [count, size] = [0, 0];
    for (const [lane, index] of order.subarray(first, first + lanes).entries()) {
      let at = lane * laneLength;
      for (let window = firsts[index]; window >= 0; window = nexts[window]) {
        windows.fill(++count, at, at + lengths[window]);
        for (let step = 0; step < lengths[window]; step++) events[at++] = starts[window] + step;
        size += lengths[window];
      }
    }
    yield { events, windows, size };
  }
}

/** A long history is cut at other places in each epoch. */
export function cutWindows(
  { offsets }: Pick<Histories, "offsets">,
  { length: longest, tail }: Omit<LaneShape, "lanes">,
  random: Random,
): Windows {
  const windows: Windows = { starts: [], lengths: [] };
  for (let user = 0; user < offsets.length - 1; user++) {
    const end = offsets[user + 1] - tail;
    let start = offsets[user];
    let limit = end - start > longest ? 1 + random.below(longest) : longest;
    for (; start < end; start += limit, limit = longest) {
      windows.starts.push(start);
      windows.lengths.push(Math.min(limit, end - start));
    }
  }
  return windows;
}

/** Each window goes to the fullest lane that has room for it. */
export function packLanes(lengths: number[], laneLength: number, random: Random): Packed {
  const firstsByRoom = Array.from({ length: laneLength + 1 }, (): number[] => []);
  const nexts = new Int32Array(lengths.length);
  for (const window of random.sample(lengths.length)) {
    let room = lengths[window];
    while (room < laneLength && firstsByRoom[room].length === 0) room++;
    nexts[window] = firstsByRoom[room].pop() ?? -1;
    firstsByRoom[room - lengths[window]].push(window);
  }
  return { firsts: firstsByRoom.flat(), nexts };
}
