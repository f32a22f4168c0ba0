// Rows of events in a binary heap, so that the oldest is at hand in whatever order they came.

import { grown } from "../../engine/grow.js";
import type { EventRows } from "./event-rows.js";

export class AgeQueue {
  length = 0;
  /** The row at a place is older than those at twice that place plus one and plus two. */
  private heap = new Int32Array(0);
  private places = new Int32Array(0); // [row]

  constructor(private readonly rows: EventRows) {}

  get oldest(): number {
    return this.heap[0];
  }

  add(row: number): void {
    this.heap = grown(this.heap, this.length + 1);
    this.places = grown(this.places, row + 1);
    this.settle(row, this.length++);
  }

  remove(row: number): void {
    const last = this.heap[--this.length];
    if (last !== row) this.settle(last, this.places[row]);
  }

  /** Puts the row where it belongs, above or below an empty place. */
  private settle(row: number, empty: number): void {
    const { heap, rows, length } = this;
    let place = empty;
    while (place > 0 && rows.compare(row, heap[(place - 1) >> 1]) < 0) {
      this.put(heap[(place - 1) >> 1], place);
      place = (place - 1) >> 1;
    }
    for (let child = 2 * place + 1; child < length; child = 2 * place + 1) {
      if (child + 1 < length && rows.compare(heap[child + 1], heap[child]) < 0) child++;
      if (rows.compare(row, heap[child]) < 0) break;
      this.put(heap[child], place);
      place = child;
    }
    this.put(row, place);
  }

  private put(row: number, place: number): void {
    this.heap[place] = row;
    this.places[row] = place;
  }
}
