// The documents that hold one word. Few are kept as a list and many as a bitmap, so reading even the
// commonest word takes at most one step for every 32 documents of the index.

import { Bitmap, numbersIn } from "../engine/bitmap.js";

const longestShortList = 256;

export class Postings {
  size = 0;
  private documents: number[] | Bitmap = [];

  /** The document must not be here yet. */
  add(document: number, documentCount: number): void {
    this.size++;
    if (!Array.isArray(this.documents)) this.documents.add(document);
    else if (this.documents.push(document) > Math.max(longestShortList, documentCount / 32))
      this.documents = new Bitmap(this.documents);
  }

  /** The document must be here. */
  remove(document: number): void {
    const { documents } = this;
    this.size--;
    if (!Array.isArray(documents)) documents.remove(document);
    else documents.splice(documents.lastIndexOf(document), 1);
  }

  addTo(found: Bitmap): void {
    if (!Array.isArray(this.documents)) found.union(this.documents);
    else for (const document of this.documents) found.add(document);
  }

  all(): Iterable<number> {
    return Array.isArray(this.documents) ? this.documents : numbersIn(this.documents);
  }
}
