// The shapes of an item as it is read and written. They stand apart from the code that reads and
// writes, because `Database` names some of them and that code names `Database`.

import type { Item as ItemRow } from "../generated/client.js";
import type { Attributes, ItemInput, Problem, WriteResult } from "../inputs.js";
import type { HeldType } from "./attributes.js";

export type Item = Omit<ItemRow, "attributes"> & { attributes: Attributes };
export type ItemWriteResult = WriteResult & { catalogVersion: number };

/** An item as it arrives, through JSON, in a process's own copy of the catalog. */
export interface LiveItem
  extends Omit<Item, "vectorHash" | "contentVersion" | "createdAt" | "updatedAt"> {
  blocked: boolean;
  contentVersion: number;
  createdAt: string;
}

/** All that changed after the catalog version `since`, up to `version`. */
export interface ItemEdits {
  since: number;
  version: number;
  /** The stamps of those two. */
  follows: string;
  stamp: string;
  items: LiveItem[];
  heldTypes: HeldType[];
}

/** One call of `upsertItems`. */
export interface Upsert {
  /** The rows that passed validation, each with its index, and the problems of the rest. */
  valid: [number, ItemInput][];
  problems: Problem[];
  atomic: boolean;
}

export interface WaitingUpsert extends Upsert {
  resolve(result: ItemWriteResult): void;
  reject(error: unknown): void;
}
