// The documents that hold each word. Few are kept as a list and many as a bitmap, so reading even the
// commonest word takes at most one step for every 32 documents of the index.

import { Bitmap, numbersIn } from "../engine/bitmap.js";
import { grown } from "../engine/grow.js";
import { NumberLists } from "./number-lists.js";

const longestShortList = 256;

export class Postings {
  private sizes = new Int32Array(0); // [word]
  private readonly lists = new NumberLists();
  private readonly bitmaps = new Map<number, Bitmap>();

  sizeOf(word: number): number {
    return word < this.sizes.length ? this.sizes[word] : 0;
  }

  /** The word must not have the document yet. */
  add(word: number, document: number, documentCount: number): void {
    const bitmap = this.bitmapOf(word);
    this.sizes = grown(this.sizes, word + 1);
    this.sizes[word]++;
    if (bitmap) {
      bitmap.add(document);
      return;
    }
    this.lists.push(word, document);
    if (this.sizes[word] <= Math.max(longestShortList, documentCount / 32)) return;
    this.bitmaps.set(word, new Bitmap(this.lists.get(word)));
    this.lists.set(word, []);
  }

  /** The word must have the document. */
  remove(word: number, document: number): void {
    const bitmap = this.bitmapOf(word);
    if (bitmap) bitmap.remove(document);
    else this.lists.remove(word, document);
    if (--this.sizes[word] === 0) this.bitmaps.delete(word);
  }

  addTo(word: number, found: Bitmap): void {
    const bitmap = this.bitmapOf(word);
    if (bitmap) found.union(bitmap);
    else for (const document of this.lists.get(word)) found.add(document);
  }

  documentsOf(word: number): Int32Array {
    const bitmap = this.bitmapOf(word);
    return bitmap ? numbersIn(bitmap) : this.lists.get(word);
  }

  private bitmapOf(word: number): Bitmap | undefined {
    return this.lists.lengthOf(word) > 0 ? undefined : this.bitmaps.get(word);
  }
}
