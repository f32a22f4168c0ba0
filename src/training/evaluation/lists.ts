// What is compared: anything that gives lists of training rows for some cases.

import type { Case, Histories } from "../../models/histories.js";
import { pastOf } from "../validation.js";

export const listLength = 20;

export interface Scope {
  /** The constraint set that lists come from. Missing for the whole catalog. */
  within?: string;
  slice?: string;
  /** 1 for each row that a list may hold. */
  isEligible: Uint8Array;
  /** If given, the catalog is cut into parts, and each case is asked inside that of its wanted item. */
  parts?: Int32Array; // [row]
  /** Whether no set describes the items, so that a request has to list their IDs. */
  isListed?: boolean;
  cases: Case[];
}

export interface List {
  rows: number[];
  /** For a list that was served, the first source that found each row. */
  sources?: string[];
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

export function partOf(histories: Histories, { parts, isEligible }: Scope, one: Case): number {
  return parts?.[wantedIn(histories, one).find((row) => isEligible[row]) as number] ?? 0;
}

/** Whether a row passes the case's filter. */
export function filterIn(histories: Histories, scope: Scope, one: Case): (row: number) => boolean {
  const [{ isEligible, parts }, part] = [scope, partOf(histories, scope, one)];
  return (row) => isEligible[row] === 1 && (parts?.[row] ?? 0) === part;
}
