// What is compared: anything that gives lists of training rows for some cases.

import type { Case, Histories } from "../../models/histories.js";
import { pastOf } from "../validation.js";

export const listLength = 20;

export interface Scope {
  /** The constraint set that lists come from. Missing for the whole catalog. */
  within?: string;
  /** 1 for each row that a list may hold. */
  isEligible: Uint8Array;
  /** Only rows of these items, if given. */
  onlyIds?: string[];
  cases: Case[];
}

export interface List {
  rows: number[];
  /** Without a trie: the share of the generated IDs that named no item. */
  unnamedShare?: number;
}

/** Best first, and without each case's earlier items. */
export type Lister = (cases: Case[], scope: Scope) => Promise<List[]>;

/** A list leaves these out. It does so even if one is wanted again, which would give the answer away. */
export function seenIn(histories: Histories, one: Case): Set<number> {
  return new Set(pastOf(histories, one));
}

/** The case's items that are new to its user. */
export function wantedIn(histories: Histories, one: Case): number[] {
  const seen = seenIn(histories, one);
  return [...new Set(histories.items.subarray(one.event, one.end ?? one.event + 1))].filter(
    (row) => !seen.has(row),
  );
}
