// Cuts histories into training batches of one fixed shape. Short histories share a lane, end to
// end, so that next to nothing is padding.

import type { Random } from "../../tensor/random.js";
import type { Histories } from "../histories.js";

/** Each array is [lane, position]. */
export interface Batch {
  inputs: Int32Array;
  /** The row of the item that came next. */
  targets: Int32Array;
  /** Which of the batch's windows a position belongs to, from 1; 0 is padding. */
  windows: Int32Array;
}

/** `length` events in a row, from `start` on, each of which has a next one. */
interface Window {
  start: number;
  length: number;
}

/** One pass over every example, in random order. */
export function* epochBatches(
  histories: Histories,
  lanes: number,
  laneLength: number,
  random: Random,
): Generator<Batch> {
  const { items } = histories;
  const packed = packLanes(cutWindows(histories, laneLength, random), laneLength, random);
  const order = random.sample(packed.length);
  for (let first = 0; first < order.length; first += lanes) {
    const [inputs, targets, windows] = [0, 0, 0].map(() => new Int32Array(lanes * laneLength));
    let count = 0;
    for (const [lane, index] of order.subarray(first, first + lanes).entries()) {
      let at = lane * laneLength;
      for (const { start, length } of packed[index]) {
        inputs.set(items.subarray(start, start + length), at);
        targets.set(items.subarray(start + 1, start + length + 1), at);
        windows.fill(++count, at, at + length);
        at += length;
      }
    }
    yield { inputs, targets, windows };
  }
}

/** A long history is cut at other places in each epoch. */
function cutWindows({ offsets }: Histories, longest: number, random: Random): Window[] {
  const windows: Window[] = [];
  for (let user = 0; user < offsets.length - 1; user++) {
    const end = offsets[user + 1] - 1;
    let start = offsets[user];
    let limit = end - start > longest ? 1 + random.below(longest) : longest;
    for (; start < end; start += limit, limit = longest) {
      windows.push({ start, length: Math.min(limit, end - start) });
    }
  }
  return windows;
}

/** Each window goes to the fullest lane that has room for it. */
function packLanes(windows: Window[], laneLength: number, random: Random): Window[][] {
  const lanesByRoom = Array.from({ length: laneLength + 1 }, (): Window[][] => []);
  for (const index of random.sample(windows.length)) {
    const window = windows[index];
    let room = window.length;
    while (room < laneLength && lanesByRoom[room].length === 0) room++;
    const lane = lanesByRoom[room].pop() ?? [];
    lane.push(window);
    lanesByRoom[room - window.length].push(lane);
  }
  return lanesByRoom.flat();
}
