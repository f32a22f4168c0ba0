// For each ID of a file, the number of its last row, so that a later pass knows when it has them all.

import { grown } from "../engine/grow.js";
import { IdSet } from "./id-set.js";

export class LastRows {
  readonly ids = new IdSet();
  private lastRows = new Int32Array(0); // [place of the ID]
  private places = new Int32Array(0); // [row], -1 for a row with no ID

  /** Rows are seen in their order. */
  see(row: number, id: string): void {
    const place = this.ids.add(id);
    this.lastRows = grown(this.lastRows, place + 1);
    this.places = grown(this.places, row + 1, -1);
    [this.lastRows[place], this.places[row]] = [row, place];
  }

  idEndingAt(row: number): string | undefined {
    const place = this.places[row] ?? -1;
    return place >= 0 && this.lastRows[place] === row ? this.ids.at(place) : undefined;
  }
}
