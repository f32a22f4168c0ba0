// The IDs of a file. A Set holds at most 16.7 million, and takes three times the memory.

import { IdTable } from "../search/id-table.js";

export class IdSet {
  size = 0;
  private readonly table = new IdTable();

  /** Gives its place: IDs are numbered from 0, in the order in which they first came. */
  add(id: string): number {
    const place = this.placeOf(id);
    if (place >= 0) return place;
    this.table.put(this.size, id);
    return this.size++;
  }

  /** -1 for one that is not here. */
  placeOf(id: string): number {
    return this.table.find(id);
  }

  has(id: string): boolean {
    return this.placeOf(id) >= 0;
  }

  at(place: number): string {
    return this.table.texts.get(place);
  }

  /** All of them, a few thousand at a time. */
  *pages(length = 5_000): Generator<string[]> {
    for (let first = 0; first < this.size; first += length)
      yield Array.from({ length: Math.min(length, this.size - first) }, (_, at) =>
        this.at(first + at),
      );
  }
}
