// The words of an index, and which of them a typed word may mean: another form of it, a word that
// it begins, or one that it misspells.

import SearchableMap from "minisearch/SearchableMap";
import { stemmer } from "stemmer";
import { IdTable } from "./id-table.js";
import { Postings } from "./postings.js";

/** A word's number. Words are no objects, since a catalog may have a code of its own for every item. */
export type Word = number;

export interface Meanings {
  /** What the typist most likely means. */
  close: Word[];
  /** What they may mean too, such as "lighting" for "light". */
  loose: Word[];
}

const shortestPrefix = 3;
const [mostCompletions, mostCodes] = [100, 20_000];
/** From these lengths on a word may have one typo, have it in its first letter, and have two. */
const [oneTypo, firstLetterTypo, twoTypos] = [5, 7, 9];
/** Only such words have forms and typos. A code that differs in one digit is another product's. */
const spelled = /^[\p{L}\p{M}]{1,32}$/u;

export class Vocabulary {
  readonly inTitles = new Postings();
  readonly elsewhere = new Postings();
  /** A word keeps its number after its last document has gone. */
  private readonly numbers = new IdTable();
  private readonly byStem = new Map<string, Word[]>();
  private readonly bySpelling = new SearchableMap<Word>();

  /** Undefined unless some document has it. */
  get(text: string): Word | undefined {
    const word = this.numbers.find(text);
    return word >= 0 && this.usesOf(word) > 0 ? word : undefined;
  }

  /** The caller then gives it a document. */
  getOrAdd(text: string): Word {
    let word = this.numbers.find(text);
    if (word < 0) {
      word = this.numbers.count;
      this.numbers.put(word, text);
    }
    if (this.usesOf(word) === 0 && spelled.test(text) && !this.bySpelling.has(text)) {
      this.bySpelling.set(text, word);
      this.byStem.set(stemmer(text), [...this.formsOf(text), word]);
    }
    return word;
  }

  dropIfUnused(word: Word): void {
    if (this.usesOf(word) > 0) return;
    const text = this.numbers.texts.get(word);
    if (!this.bySpelling.has(text)) return;
    this.bySpelling.delete(text);
    const others = this.formsOf(text).filter((form) => form !== word);
    if (others.length > 0) this.byStem.set(stemmer(text), others);
    else this.byStem.delete(stemmer(text));
  }

  /** A word that the index has is never taken for a typo, and begins others only if it may be unfinished. */
  meaningsOf(text: string, mayBeUnfinished: boolean): Meanings {
    if (!spelled.test(text)) {
      const word = this.get(text);
      return { close: word === undefined ? [] : [word], loose: [] };
    }
    const forms = this.formsOf(text);
    const close = this.numbersOf(text);
    if (close.length > 0)
      return { close, loose: mayBeUnfinished ? [...forms, ...this.completionsOf(text)] : forms };
    const near = [...forms, ...this.completionsOf(text)];
    return { close: near.length > 0 ? near : this.correctionsOf(text), loose: [] };
  }

  private usesOf(word: Word): number {
    return this.inTitles.sizeOf(word) + this.elsewhere.sizeOf(word);
  }

  private formsOf(text: string): Word[] {
    return this.byStem.get(stemmer(text)) ?? [];
  }

  /** The word in the singular and the plural, as far as the index has them. */
  private numbersOf(text: string): Word[] {
    const endings = [
      [/s$/, ""],
      [/(?<=[sxzho])es$/, ""],
      [/ies$/, "y"],
      [/ves$/, "f"],
      [/(?<=i)ves$/, "fe"],
      [/$/, "s"],
      [/(?<=[sxzho])$/, "es"],
      [/y$/, "ies"],
      [/fe?$/, "ves"],
    ] as const;
    const others = endings.map(([ending, other]) => text.replace(ending, other));
    // The size S is not the singular of "ss", nor "xs" the plural of "x".
    const texts = text.length < 3 ? [text] : [text, ...others.filter(({ length }) => length >= 3)];
    return [...new Set(texts)].flatMap((one) => this.get(one) ?? []);
  }

  /** For staff, who also type the start of a code, such as "x10" for "x100". */
  wordsBegunBy(text: string): Word[] {
    const words = this.completionsOf(text, 1);
    if (words.length > 0) return words;
    // Codes are in no tree, so this reads them all.
    const first = Buffer.from(text);
    for (let word = 0; word < this.numbers.count && words.length < mostCodes; word++)
      if (this.numbers.texts.startsWith(word, first) && this.usesOf(word) > 0) words.push(word);
    return words;
  }

  /** The commonest, with ties by the alphabet, so that every replica has the same. */
  private completionsOf(text: string, leastLength = shortestPrefix): Word[] {
    if (text.length < leastLength) return [];
    return [...this.bySpelling.atPrefix(text)]
      .sort(([textA, a], [textB, b]) => this.usesOf(b) - this.usesOf(a) || (textA < textB ? -1 : 1))
      .slice(0, mostCompletions)
      .map(([, word]) => word);
  }

  /** Only the nearest words count, each with its singular or plural. */
  private correctionsOf(text: string): Word[] {
    if (text.length < oneTypo) return [];
    // The index may have only the singular of a misspelled plural.
    const singular = text.length > oneTypo ? text.replace(/s$/, "") : text;
    const typed = [...new Set([text, singular])];
    // Keeping the first letters fixed leaves far fewer words to compare.
    const within = (typos: number, fixed: number): Word[] =>
      typed.flatMap((one) => {
        const near = this.bySpelling
          .atPrefix(one.slice(0, fixed))
          .fuzzyGet(one.slice(fixed), typos);
        return Array.from(near.values(), ([word]) => word);
      });
    const fixed = text.length < firstLetterTypo ? 1 : 0;
    // Two swapped letters are one slip of the fingers, though they are two edits.
    const swaps = typed.flatMap((one) => swapsOf(one).slice(fixed));
    const nearest = [...within(1, fixed), ...swaps.flatMap((one) => this.get(one) ?? [])];
    const found = nearest.length > 0 || text.length < twoTypos ? nearest : within(2, 1);
    return found.flatMap((word) => this.numbersOf(this.numbers.texts.get(word)));
  }
}

function swapsOf(text: string): string[] {
  return Array.from(
    { length: text.length - 1 },
    (_, at) => text.slice(0, at) + text[at + 1] + text[at] + text.slice(at + 2),
  );
}
