// Applies a write's rows to copies of the stored items, and tells which of them came out changed.

import { isDeepStrictEqual } from "node:util";
import type { Limits } from "../../limits.js";
import type { ItemInput, Problem } from "../inputs.js";
import { checkBytes, invalid, notFound, within } from "../validation.js";
import { contentOf, mergeAttributes } from "./attributes.js";
import type { Item } from "./item-types.js";
import { hashOfVector } from "./item-vectors.js";

export interface DraftBase {
  /** Every stored item that the rows name, as an item or as a parent, deleted ones too. */
  stored: Item[];
  /** For each of those, by number, how many variants it has. */
  variantCounts: Map<number, number>;
  itemCount: number;
  version: number;
  limits: Limits;
  now: Date;
}

/** Unless a row says otherwise, only an item that was unlisted for leaving the feed comes back with it. */
function listingOf({ listed, leftFeed }: Item, row: ItemInput): Pick<Item, "listed" | "leftFeed"> {
  if (row.listed !== undefined) return { listed: row.listed ?? true, leftFeed: false };
  if (row.isInFeed === false && listed) return { listed: false, leftFeed: true };
  return row.isInFeed && leftFeed ? { listed: true, leftFeed: false } : { listed, leftFeed };
}

export class ItemDraft {
  itemCount: number;
  /** By item ID, the vectors that applied rows gave or removed. */
  readonly vectors = new Map<string, readonly number[] | null>();
  private readonly stored: Map<string, Item>;
  private readonly items: Map<string, Item>;

  constructor(private readonly base: DraftBase) {
    this.itemCount = base.itemCount;
    this.stored = new Map(base.stored.map((item) => [item.id, item]));
    this.items = new Map(this.stored);
  }

  /** Rows apply in order, except that a variant waits for a parent that comes later. */
  applyAll(rows: [number, ItemInput][]): Problem[] {
    const problems: Problem[] = [];
    const apply = ([index, row]: [number, ItemInput]): void => {
      const problem = this.apply(row);
      if (problem) problems.push(within(index, problem));
    };
    const waitingIds = new Set<string>();
    const waiting = rows.filter((entry) => {
      const { id, parentId } = entry[1];
      if (parentId != null && !this.live(parentId)) waitingIds.add(id);
      if (!waitingIds.has(id)) apply(entry);
      return waitingIds.has(id);
    });
    waiting.forEach(apply);
    return problems;
  }

  changedItems(): Item[] {
    return [...this.items.values()].flatMap((item) => {
      const before = this.stored.get(item.id);
      if (isDeepStrictEqual(item, before)) return [];
      const sameWords =
        before?.deleted === false &&
        before.parentNumber === item.parentNumber &&
        before.vectorHash === item.vectorHash &&
        isDeepStrictEqual(contentOf(before), contentOf(item));
      const contentVersion = sameWords ? before.contentVersion : BigInt(this.base.version);
      return { ...item, contentVersion, updatedAt: this.base.now };
    });
  }

  /** For each product that lost variants to these rows, by its number, the variants that it lost. */
  lostVariants(): Map<number, number[]> {
    const lost = new Map<number, number[]>();
    for (const { id, number, parentNumber: product } of this.stored.values()) {
      if (product === null || this.items.get(id)?.parentNumber === product) continue;
      if (!lost.get(product)?.push(number)) lost.set(product, [number]);
    }
    return lost;
  }

  private live(id: string): Item | undefined {
    const item = this.items.get(id);
    return item?.deleted ? undefined : item;
  }

  private apply(row: ItemInput): Problem | undefined {
    // It was deleted while the import ran, and must not come back empty.
    if (row.isInFeed === false && !this.live(row.id)) return undefined;
    if (row.only === "EXISTING" && !this.live(row.id))
      return notFound(["id"], `There is no item "${row.id}". It may have been deleted.`);
    const before = this.live(row.id) ?? this.blank(row.id);
    const item: Item = {
      ...before,
      title: row.title === undefined ? before.title : row.title,
      description: row.description === undefined ? before.description : row.description,
      attributes: mergeAttributes(before.attributes, row.attributes),
      vectorHash: row.vector === undefined ? before.vectorHash : hashOfVector(row.vector),
      ...listingOf(before, row),
    };
    const { id, title, description, attributes } = item;
    // A row that changes nothing may be a repeat of the one that added the item.
    if (
      row.only === "NEW" &&
      this.live(id) &&
      !(isDeepStrictEqual(item, before) && this.keepsParent(item, row))
    )
      return {
        code: "CONFLICT",
        path: ["id"],
        message: `The item "${id}" exists already. Choose another ID.`,
      };
    const problem =
      checkBytes({ id, title, description, attributes }, this.base.limits) ??
      (row.parentId === undefined ? undefined : this.setParent(item, row.parentId));
    if (problem) return problem;
    this.items.set(id, item);
    if (item.vectorHash !== before.vectorHash) this.vectors.set(id, row.vector ?? null);
    this.itemCount = Math.max(this.itemCount, item.number + 1);
    return undefined;
  }

  private keepsParent({ parentNumber }: Item, { parentId }: ItemInput): boolean {
    if (parentId === undefined) return true;
    return parentNumber === (parentId === null ? null : this.live(parentId)?.number);
  }

  private setParent(item: Item, parentId: string | null): Problem | undefined {
    const { variantCounts } = this.base;
    const path = ["parentId"];
    const parent = parentId === null ? null : this.live(parentId);
    if (parentId === item.id) return invalid(path, "An item cannot be its own parent.");
    if (parent === undefined)
      return notFound(path, `There is no item "${parentId}". Add it first.`);
    if (parent && parent.parentNumber !== null) {
      return invalid(path, `"${parentId}" is a variant itself. Name its parent instead.`);
    }
    if (parent && variantCounts.get(item.number)) {
      return invalid(path, `"${item.id}" has variants, so it cannot be one. Move them first.`);
    }
    const count = (number: number | null, step: number): void => {
      if (number !== null) variantCounts.set(number, (variantCounts.get(number) ?? 0) + step);
    };
    count(item.parentNumber, -1);
    item.parentNumber = parent?.number ?? null;
    count(item.parentNumber, 1);
    return undefined;
  }

  private blank(id: string): Item {
    const deleted = this.items.get(id);
    return {
      number: deleted?.number ?? this.itemCount,
      id,
      title: null,
      description: null,
      parentNumber: null,
      // A product that is deleted and added again still remembers the variants that it last lost.
      lastVariants: deleted?.lastVariants ?? [],
      attributes: {},
      vectorHash: null,
      listed: true,
      leftFeed: false,
      deleted: false,
      aliasOf: null,
      contentVersion: 0n,
      createdAt: this.base.now,
      updatedAt: this.base.now,
    };
  }
}
