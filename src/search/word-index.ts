// An inverted index of documents that have a title and other texts. It takes changes one by one.

import { RowSums } from "../engine/row-sums.js";
import { defaultBm25, rarityOf } from "./bm25.js";
import { Vocabulary, type Word } from "./vocabulary.js";
import { wordsOf } from "./words.js";

/** The rest of a longer text is not searched, nor are a document's further words. */
const [mostCharacters, mostOtherWords] = [1_000, 300];
const none: readonly Word[] = [];

export class WordIndex {
  readonly vocabulary = new Vocabulary();
  private readonly held = {
    inTitles: [] as (readonly Word[])[], // [document]
    elsewhere: [] as (readonly Word[])[], // [document]
  };
  private titleCount = 0;
  private titleWordCount = 0;
  private readonly sums = new RowSums(0);

  /** With no words, the document leaves the index. */
  put(document: number, title: string, others: string[]): void {
    const { inTitles, elsewhere } = this.held;
    while (inTitles.length <= document) {
      inTitles.push(none);
      elsewhere.push(none);
    }
    const [before, titleWords] = [inTitles[document].length, distinctWordsOf([title])];
    this.titleCount += Math.sign(titleWords.length) - Math.sign(before);
    this.titleWordCount += titleWords.length - before;
    this.replace("inTitles", document, titleWords);
    this.replace("elsewhere", document, distinctWordsOf(others).slice(0, mostOtherWords));
  }

  /** The BM25 score of each title that holds one of the words, as written. It lasts until the next call. */
  scoreTitles(text: string): RowSums {
    const { sums, held, titleCount } = this;
    const { k1, b } = defaultBm25;
    sums.clear();
    sums.makeRoom(held.inTitles.length);
    const perWord = (k1 * b * titleCount) / this.titleWordCount;
    for (const word of new Set(wordsOf(text))) {
      const postings = this.vocabulary.get(word)?.inTitles;
      if (!postings) continue;
      const weight = rarityOf(postings.size, titleCount) * (k1 + 1);
      for (const document of postings.all())
        sums.add(document, weight / (1 + k1 * (1 - b) + perWord * held.inTitles[document].length));
    }
    return sums;
  }

  private replace(field: "inTitles" | "elsewhere", document: number, texts: string[]): void {
    const all = this.held[field];
    const before = all[document];
    // Most writes change a price or a stock, and no word.
    if (before.length === texts.length && before.every(({ text }, at) => text === texts[at]))
      return;
    for (const word of before) word[field].remove(document);
    all[document] = texts.map((text) => this.vocabulary.getOrAdd(text));
    for (const word of all[document]) word[field].add(document, all.length);
    for (const word of before) this.vocabulary.dropIfUnused(word);
  }
}

function distinctWordsOf(texts: string[]): string[] {
  return [...new Set(texts.flatMap((text) => wordsOf(text.slice(0, mostCharacters))))];
}
