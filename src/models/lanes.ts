// Cuts histories into training batches of one fixed shape. Short histories share a lane, end to
// end, so that next to nothing is padding.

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

/** `length` events in a row, from `start` on. */
interface Window {
  start: number;
  length: number;
}

/** One pass over the events, in random order. */
export function* epochLanes(
  histories: Histories,
  shape: LaneShape,
  random: Random,
): Generator<Lanes> {
  const { lanes, length: laneLength } = shape;
  const packed = packLanes(cutWindows(histories, shape, random), laneLength, random);
  const order = random.sample(packed.length);
  for (let first = 0; first < order.length; first += lanes) {
    const [events, windows] = [0, 0].map(() => new Int32Array(lanes * laneLength));
    let [count, size] = [0, 0];
    for (const [lane, index] of order.subarray(first, first + lanes).entries()) {
      let at = lane * laneLength;
      for (const { start, length } of packed[index]) {
        windows.fill(++count, at, at + length);
        for (let event = start; event < start + length; event++) events[at++] = event;
        size += length;
      }
    }
    yield { events, windows, size };
  }
}

/** A long history is cut at other places in each epoch. */
function cutWindows(
  { offsets }: Histories,
  { length: longest, tail }: LaneShape,
  random: Random,
): Window[] {
  const windows: Window[] = [];
  for (let user = 0; user < offsets.length - 1; user++) {
    const end = offsets[user + 1] - tail;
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
