// The kinds of list. They share the pipeline, and differ in what they start from and in their sources.

import type { PastEvent } from "../store/events/past-event.js";
import type { Taste } from "../store/events/taste.js";
import type { EventTypes } from "../store/events/types.js";
import { type Blend, likelihood, likeness } from "./rank/blends.js";
import type { Feed } from "./request.js";
import type { Source } from "./search.js";
import { decoder } from "./sources/decoder.js";
import { leaders } from "./sources/leaders.js";
import { model } from "./sources/model.js";
import { own } from "./sources/own.js";
import { boughtWithFavorites, boughtWithFocus, viewedAfterFocus } from "./sources/pairs.js";
import { periodLeaders } from "./sources/period.js";
import { popular, wantedToday } from "./sources/popular.js";
import { titles } from "./sources/titles.js";
import { transitions } from "./sources/transitions.js";
import { wantedMatches } from "./sources/wanted-matches.js";
import { newcomers, words } from "./sources/words.js";

/** What a list starts from. A model reads the events and then the recent items, as one history. */
export interface ListContext {
  events: PastEvent[];
  recentIds?: readonly string[] | null;
  cartIds?: readonly string[] | null;
  /** What the list leaves out unless `includeSeen` is set. It always leaves out the cart. */
  seenIds?: readonly string[];
  /** If given, no other items are eligible, and all of these are ranked. */
  onlyIds?: readonly string[];
  /** If given, only the items that match these words are eligible, and better matches come first. */
  text?: string;
}

export interface ListKind {
  contextOf(feed: Feed, taste: Taste, types: EventTypes): ListContext;
  /** They are asked in this order, and each adds only what the earlier ones did not find. */
  sources: Source[];
  /** What ranks it if no model's ranker was fitted for it. With none, its sources' order stands. */
  blend?: Blend;
  /** Whether a model that has no ranker makes it, by its own order. */
  takesAnyModel?: boolean;
}

/** The training asks these too, after the network. */
export const countedSources = [
  own,
  boughtWithFocus,
  boughtWithFavorites,
  viewedAfterFocus,
  transitions,
  words,
  newcomers,
  wantedToday,
  popular,
];

export const listKinds = {
  forYou: {
    contextOf: ({ recentItemIds: recentIds }, { likings, seenIds }) => ({
      events: likings,
      recentIds,
      seenIds: [...seenIds, ...(recentIds ?? [])],
    }),
    sources: [decoder, model, ...countedSources],
    blend: likelihood,
    takesAnyModel: true,
  },
  // The user gives attributes and dislikes, but no history.
  similar: {
    contextOf({ recentItemIds, similarTo }): ListContext {
      const recentIds = [...(recentItemIds ?? []), similarTo as string];
      return { events: [], recentIds, seenIds: recentIds };
    },
    sources: [
      decoder,
      model,
      titles,
      viewedAfterFocus,
      transitions,
      words,
      newcomers,
      boughtWithFocus,
      wantedToday,
      popular,
    ],
    blend: likeness,
    takesAnyModel: true,
  },
  boughtTogether: {
    contextOf: ({ itemIds }, { likings }) => ({ events: likings, cartIds: itemIds }),
    sources: [decoder, model, ...countedSources],
    blend: likelihood,
  },
  buyAgain: {
    contextOf: (_, { likings }, types) => ({
      events: likings,
      onlyIds: likings.filter((event) => types.isPurchase(event)).map(({ itemId }) => itemId),
    }),
    sources: [],
    blend: likelihood,
  },
  popular: {
    contextOf: () => ({ events: [] }),
    sources: [periodLeaders, leaders, popular],
  },
  rank: {
    contextOf: ({ itemIds, recentItemIds }, { likings }) => ({
      events: likings,
      recentIds: recentItemIds,
      onlyIds: itemIds ?? [],
    }),
    sources: [],
    blend: likelihood,
  },
  // It has no decoder, since every text would need a trie of its own.
  search: {
    contextOf: ({ text, recentItemIds }, { likings }) => ({
      events: likings,
      recentIds: recentItemIds,
      text: text ?? "",
    }),
    sources: [
      own,
      boughtWithFocus,
      boughtWithFavorites,
      viewedAfterFocus,
      transitions,
      wantedMatches,
    ],
    blend: likelihood,
  },
} satisfies Record<string, ListKind>;

export type ListKindName = keyof typeof listKinds;
