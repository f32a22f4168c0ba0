// Which items match what a shopper typed, and how well. It works on whole bitmaps, so a word that
// half the catalog has costs about as much as a rare one.

import { Bitmap } from "../engine/bitmap.js";
import type { Postings } from "./postings.js";
import type { Vocabulary, Word } from "./vocabulary.js";
import { wordsOf } from "./words.js";

export interface Matches {
  all: Bitmap;
  /** The same items in groups of equal matches, best first. */
  tiers: Bitmap[];
}

export interface MatchScope {
  /** The items that may be shown. They decide how many of the words a match needs. */
  eligible: Bitmap;
  /** The items that these documents stand for. */
  itemsOf(documents: Bitmap): Bitmap;
}

/** The rest of a longer text is not read. */
const mostWords = 12;
/** They count only in a text that has nothing else. */
const fillers = new Set("a an and for in of on or the to with".split(" "));

export function findMatches(vocabulary: Vocabulary, text: string, scope: MatchScope): Matches {
  const typed = typedWordsOf(text);
  if (typed.length === 0) return { all: new Bitmap(), tiers: [] };
  const holders = typed.map((word, at) => {
    const { close, loose } = vocabulary.meaningsOf(word, at === typed.length - 1);
    const [closeTitle, looseTitle] = [close, loose].map((some) =>
      holdersOf(some, vocabulary.inTitles, scope),
    );
    const closeAnywhere = holdersOf(close, vocabulary.elsewhere, scope).new_union(closeTitle);
    const anywhere = holdersOf(loose, vocabulary.elsewhere, scope)
      .new_union(looseTitle)
      .new_union(closeAnywhere);
    return { closeTitle, closeAnywhere, title: looseTitle.new_union(closeTitle), anywhere };
  });

  // A match has every word. Failing that, it lacks the fewest words of all items, and at most half.
  const anywhere = holders.map((one) => one.anywhere);
  let lacking = 0;
  let all = inAllBut(0, anywhere);
  while (2 * (lacking + 1) <= typed.length && !all.intersects(scope.eligible))
    all = inAllBut(++lacking, anywhere);

  const rest = all.clone();
  const tiers = (["closeTitle", "closeAnywhere", "title"] as const).map((way) => {
    const tier = inAllBut(
      lacking,
      holders.map((one) => one[way]),
    ).intersection(rest);
    rest.difference(tier);
    return tier;
  });
  return { all, tiers: [...tiers, rest] };
}

function typedWordsOf(text: string): string[] {
  const all = [...new Set(wordsOf(text.replace(/(?<=\p{L})['’]s\b/giu, "")))];
  const telling = all.filter((word) => !fillers.has(word));
  return (telling.length > 0 ? telling : all).slice(0, mostWords);
}

function holdersOf(words: Word[], postings: Postings, scope: MatchScope): Bitmap {
  const documents = new Bitmap();
  for (const word of words) postings.addTo(word, documents);
  return scope.itemsOf(documents);
}

/** The items that are missing from at most `lacking` of the sets, which must be more than that. */
function inAllBut(lacking: number, sets: Bitmap[]): Bitmap {
  const bits = sets.map(({ words }) => words);
  const found = new Uint32Array(Math.max(...bits.map(({ length }) => length)));
  // Of 32 items at a time. Place n has those that were missing from at most n of the sets so far.
  const within = new Int32Array(lacking + 1);
  for (let at = 0; at < found.length; at++) {
    for (let n = 0; n <= lacking; n++) within[n] = -1;
    for (let set = 0; set < bits.length; set++) {
      const held = at < bits[set].length ? bits[set][at] : 0;
      for (let n = lacking; n > 0; n--) within[n] = (within[n] & held) | within[n - 1];
      within[0] &= held;
      if (within[lacking] === 0) break;
    }
    found[at] = within[lacking];
  }
  return Bitmap.fromWords(found);
}
