// Which items match what a shopper typed, and how well. It works on whole bitmaps, so a word that
// half the catalog has costs about as much as a rare one.

import { Bitmap } from "../engine/bitmap.js";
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
  const holders = typed.map((word, at) => {
    const { close, loose } = vocabulary.meaningsOf(word, at === typed.length - 1);
    const [closeTitle, looseTitle] = [close, loose].map((some) =>
      holdersOf(some, "inTitles", scope),
    );
    const closeAnywhere = holdersOf(close, "elsewhere", scope).union(closeTitle);
    const anywhere = holdersOf(loose, "elsewhere", scope).union(looseTitle).union(closeAnywhere);
    return { closeTitle, closeAnywhere, title: looseTitle.union(closeTitle), anywhere };
  });

  // A match has every word. If no item has, it has as many as any item does, and at least half.
  const withAtLeast = byCount(holders.map(({ anywhere }) => anywhere));
  let needed = typed.length;
  while (2 * (needed - 1) >= typed.length && !withAtLeast[needed - 1].intersects(scope.eligible))
    needed--;
  if (needed === 0) return { all: new Bitmap(), tiers: [] };

  const all = withAtLeast[needed - 1];
  const rest = all.clone();
  const tiers = (["closeTitle", "closeAnywhere", "title"] as const).map((way) => {
    const tier = byCount(holders.map((one) => one[way]))[needed - 1].new_intersection(rest);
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

function holdersOf(words: Word[], field: "inTitles" | "elsewhere", scope: MatchScope): Bitmap {
  const documents = new Bitmap();
  for (const word of words) word[field].addTo(documents);
  return scope.itemsOf(documents);
}

/** At place n, the items that are in more than n of the sets. */
function byCount(sets: Bitmap[]): Bitmap[] {
  const counts = sets.map(() => new Bitmap());
  for (const [at, set] of sets.entries()) {
    for (let n = at; n > 0; n--) counts[n].union(counts[n - 1].new_intersection(set));
    counts[0].union(set);
  }
  return counts;
}
