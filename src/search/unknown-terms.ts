// What stands in for a term that a vocabulary lacks, such as a new brand or another form of a word.

import { crc32 } from "node:zlib";
import { stemmer } from "stemmer";

/** An unknown term gets the bucket of its hash, so two items that share it are still alike. */
export const bucketCount = 32_768;
/** The buckets from here on are for attributes' whole values. */
export const firstAttributeBucket = 28_672;
const [shortestPart, longestWord] = [4, 32];

export function isAttributeTerm(term: string): boolean {
  return term.includes("=");
}

export function bucketOf(term: string): number {
  return isAttributeTerm(term)
    ? firstAttributeBucket + (crc32(term) % (bucketCount - firstAttributeBucket))
    : crc32(term) % firstAttributeBucket;
}

/** Gives the known words in an unknown one: another form of it, or else how it begins and ends. */
export function createWordSplitter(commonestFirst: string[]): (word: string) => string[] {
  const isWord = (term: string): boolean => term.length <= longestWord && /^\p{L}+$/u.test(term);
  const words = new Set(commonestFirst.filter(isWord));
  const byStem = new Map([...words].reverse().map((word) => [stemmer(word), word]));
  return (word) => {
    if (word.length <= shortestPart || !isWord(word)) return [];
    const form = byStem.get(stemmer(word));
    if (form) return [form];
    const lengths = Array.from(
      { length: word.length - shortestPart },
      (_, at) => word.length - 1 - at,
    );
    return [
      lengths.map((length) => word.slice(0, length)).find((part) => words.has(part)),
      lengths.map((length) => word.slice(-length)).find((part) => words.has(part)),
    ].filter((part) => part !== undefined);
  };
}
