// The sources by the names under which an evaluation leaves them out, and counts their hits.

import type { Source } from "../search.js";
import { decoder } from "./decoder.js";
import { model } from "./model.js";
import { own } from "./own.js";
import { boughtWithFavorites, boughtWithFocus, viewedAfterFocus } from "./pairs.js";
import { popular, wantedToday } from "./popular.js";
import { transitions } from "./transitions.js";
import { newcomers, words } from "./words.js";

const groups = {
  decoder: [decoder],
  model: [model],
  own: [own],
  pairs: [boughtWithFocus, boughtWithFavorites, viewedAfterFocus],
  transitions: [transitions],
  words: [words, newcomers],
  popular: [wantedToday, popular],
};

export type SourceGroup = keyof typeof groups;
export const sourceGroups = Object.keys(groups) as SourceGroup[];

/** A source that is in none goes by its own name. */
export function groupOf({ name }: Pick<Source, "name">): string {
  return sourceGroups.find((group) => groups[group].some((one) => one.name === name)) ?? name;
}
