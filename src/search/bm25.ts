// BM25 over titles, from an inverted index that takes changes one by one.

import { grown } from "../engine/grow.js";
import { RowSums } from "../engine/row-sums.js";
import { wordsOf } from "./words.js";

export interface Bm25Settings {
  k1: number;
  b: number;
}

export const defaultBm25: Bm25Settings = { k1: 1.2, b: 0.75 };
/** The rest of a longer title is not searched. */
const mostCharacters = 1_000;

/** The inverse document frequency of a word that `holders` of `count` documents have. */
export function rarityOf(holders: number, count: number): number {
  return Math.log(1 + (count - holders + 0.5) / (holders + 0.5));
}

export class Bm25 {
  private readonly titles: (string | undefined)[] = []; // [document]
  /** For each word, its documents. One that has the word n times is listed n times in a row. */
  private readonly postings = new Map<string, { documents: number[]; holders: number }>();
  private lengths = new Uint16Array(0); // [document]
  private totalLength = 0;
  private count = 0;
  private readonly sums = new RowSums(0);

  titleOf(document: number): string | undefined {
    return this.titles[document];
  }

  /** With no title, the document leaves the index. */
  put(document: number, given: string | null | undefined): void {
    const title = given?.slice(0, mostCharacters);
    if (title === this.titles[document]) return;
    this.lengths = grown(this.lengths, document + 1);
    this.remove(document);
    while (this.titles.length < document) this.titles.push(undefined);
    this.titles[document] = title;
    const words = wordsOf(title ?? "");
    for (const word of words) {
      const posting = this.postings.get(word) ?? { documents: [], holders: 0 };
      this.postings.set(word, posting);
      if (posting.documents.at(-1) !== document) posting.holders++;
      posting.documents.push(document);
    }
    this.lengths[document] = words.length;
    this.totalLength += words.length;
    this.count += Math.sign(words.length);
  }

  /** The score of each document that holds one of the words. It lasts until the next search. */
  search(query: string, { k1, b } = defaultBm25): RowSums {
    const { sums, lengths, count } = this;
    sums.clear();
    sums.makeRoom(lengths.length);
    const perWord = (k1 * b * count) / this.totalLength;
    for (const word of new Set(wordsOf(query))) {
      const { documents = [], holders = 0 } = this.postings.get(word) ?? {};
      const idf = rarityOf(holders, count);
      for (let at = 0, times = 1; at < documents.length; at += times) {
        const document = documents[at];
        for (times = 1; at + times < documents.length && documents[at + times] === document; )
          times++;
        const damping = k1 * (1 - b) + perWord * lengths[document];
        sums.add(document, (idf * times * (k1 + 1)) / (times + damping));
      }
    }
    return sums;
  }

  private remove(document: number): void {
    for (const word of new Set(wordsOf(this.titles[document] ?? ""))) {
      const posting = this.postings.get(word) as { documents: number[]; holders: number };
      const { documents } = posting;
      const first = documents.indexOf(document);
      let end = first;
      while (documents[end] === document) end++;
      documents.splice(first, end - first);
      if (--posting.holders === 0) this.postings.delete(word);
    }
    this.totalLength -= this.lengths[document];
    this.count -= Math.sign(this.lengths[document]);
  }
}
