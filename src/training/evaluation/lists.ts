// What is compared: anything that gives lists of training rows for some cases.

import type { Case } from "../../models/histories.js";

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
