// The kinds of list. They share the pipeline, and differ in what they start from and in their sources.

import type { PastEvent } from "../store/events/past-event.js";
import type { Taste } from "../store/events/taste.js";
import type { Feed } from "./request.js";
import type { Source } from "./search.js";
import { decoder } from "./sources/decoder.js";
import { model } from "./sources/model.js";
import { pairs } from "./sources/pairs.js";
import { popular } from "./sources/popular.js";
import { words } from "./sources/words.js";

/** What a list starts from. The models read the events and then the items, as one history. */
export interface ListContext {
  events: PastEvent[];
  /** The last one is what a rule calls `$item`. */
  itemIds: string[];
  /** What the list leaves out unless `includeSeen` is set. */
  seenIds: string[];
}

export interface ListKind {
  contextOf(feed: Feed, taste: Taste): ListContext;
  /** They are asked in this order, and each adds only what the earlier ones did not find. */
  sources: Source[];
}

const historySources = [decoder, model, pairs, words, popular];

export const listKinds = {
  forYou: {
    contextOf({ recentItemIds }, { likings, seenIds }): ListContext {
      const itemIds = [...(recentItemIds ?? [])];
      return { events: likings, itemIds, seenIds: [...seenIds, ...itemIds] };
    },
    sources: historySources,
  },
  // The user gives attributes and dislikes, but no history.
  similar: {
    contextOf({ recentItemIds, similarTo }): ListContext {
      const itemIds = [...(recentItemIds ?? []), similarTo as string];
      return { events: [], itemIds, seenIds: itemIds };
    },
    sources: historySources,
  },
} satisfies Record<string, ListKind>;

export function kindOf({ similarTo }: Feed): ListKind {
  return similarTo == null ? listKinds.forYou : listKinds.similar;
}
