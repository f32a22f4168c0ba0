// IDs as rules read them. A variant answers to its parent's ID too, so that a rule about an item
// covers its variants.

import { Bitmap, numbersIn } from "../engine/bitmap.js";
import type { PackedTexts } from "../search/packed-texts.js";
import type { Cell } from "./cells.js";
import type { ReadableColumn } from "./column.js";

export class IdColumn implements ReadableColumn {
  constructor(private readonly ids: PackedTexts) {}

  get(item: number, parent: number): Cell {
    return parent < 0 ? this.ids.get(item) : [this.ids.get(item), this.ids.get(parent)];
  }

  select(within: Bitmap, parents: Int32Array, passes: (cell: Cell) => boolean): Bitmap {
    const [idOf, parentIdOf] = [this.ids.reader(), this.ids.reader()];
    const selected = new Uint32Array(within.words.length);
    for (const item of numbersIn(within)) {
      const cell = parents[item] < 0 ? idOf(item) : [idOf(item), parentIdOf(parents[item])];
      if (passes(cell)) selected[item >>> 5] |= 1 << item;
    }
    return Bitmap.fromWords(selected);
  }
}
