// An inverted index of documents that have a title and other texts. It takes changes one by one.

import { RowSums } from "../engine/row-sums.js";
import { defaultBm25, rarityOf } from "./bm25.js";
import { NumberLists } from "./number-lists.js";
import { Vocabulary } from "./vocabulary.js";
import { wordsOf } from "./words.js";

/** The rest of a longer text is not searched, nor are a document's further words. */
const [mostCharacters, mostOtherWords] = [1_000, 300];

export class WordIndex {
  readonly vocabulary = new Vocabulary();
  /** Each document's words. */
  private readonly held = { inTitles: new NumberLists(), elsewhere: new NumberLists() };
  private documentCount = 0;
  private titleCount = 0;
  private titleWordCount = 0;
  private readonly sums = new RowSums(0);

  /** With no words, the document leaves the index. */
  put(document: number, title: string, others: string[]): void {
    this.documentCount = Math.max(this.documentCount, document + 1);
    const [before, titleWords] = [this.held.inTitles.lengthOf(document), distinctWordsOf([title])];
    this.titleCount += Math.sign(titleWords.length) - Math.sign(before);
    this.titleWordCount += titleWords.length - before;
    this.replace("inTitles", document, titleWords);
    this.replace("elsewhere", document, distinctWordsOf(others).slice(0, mostOtherWords));
  }

  /** The BM25 score of each title that holds one of the words, as written. It lasts until the next call. */
  scoreTitles(text: string, mayBeUnfinished = false): RowSums {
    const { sums, held, titleCount, vocabulary } = this;
    const { k1, b } = defaultBm25;
    sums.clear();
    sums.makeRoom(this.documentCount);
    const perWord = (k1 * b * titleCount) / this.titleWordCount;
    const typed = wordsOf(text);
    const whole = new Set(typed.flatMap((one) => vocabulary.get(one) ?? []));
    const begun =
      mayBeUnfinished && typed.length > 0 ? vocabulary.wordsBegunBy(typed[typed.length - 1]) : [];
    // All that begin so count as one word, or a rare one would outrank the word that was typed.
    const begunCount = begun.reduce((sum, word) => sum + vocabulary.inTitles.sizeOf(word), 0);
    for (const word of new Set([...whole, ...begun])) {
      const rarity = whole.has(word)
        ? rarityOf(vocabulary.inTitles.sizeOf(word), titleCount)
        : rarityOf(Math.min(begunCount, titleCount), titleCount) / 2;
      const weight = rarity * (k1 + 1);
      for (const document of vocabulary.inTitles.documentsOf(word)) {
        const length = held.inTitles.lengthOf(document);
        sums.add(document, weight / (1 + k1 * (1 - b) + perWord * length));
      }
    }
    return sums;
  }

  private replace(field: "inTitles" | "elsewhere", document: number, texts: string[]): void {
    const { vocabulary } = this;
    const [held, postings] = [this.held[field], vocabulary[field]];
    const before = held.lengthOf(document) > 0 ? [...held.get(document)] : [];
    const words = texts.map((text) => vocabulary.getOrAdd(text));
    // Most writes change a price or a stock, and no word.
    if (before.length === words.length && before.every((word, at) => word === words[at])) return;
    for (const word of before) postings.remove(word, document);
    held.set(document, words);
    for (const word of words) postings.add(word, document, this.documentCount);
    for (const word of before) vocabulary.dropIfUnused(word);
  }
}

function distinctWordsOf(texts: string[]): string[] {
  const words = new Set<string>();
  for (const text of texts)
    for (const word of wordsOf(text.slice(0, mostCharacters))) words.add(word);
  return [...words];
}
