// Commits several upserts of items together, as a group. One statement reads the items that they
// name, and one writes them. Each upsert still gets its own catalog version and its own result.

import { type Change, type Commit, commitOptimistically, isCurrent } from "../database/commit.js";
import type { Database, Transaction } from "../database/database.js";
import { outageOf } from "../database/failures.js";
import { Prisma } from "../generated/client.js";
import type { ItemInput } from "../inputs.js";
import { idsBehind } from "./aliases.js";
import { type HeldType, typesHeld } from "./attributes.js";
import { passBlocksOn } from "./blocks.js";
import { liveItems } from "./changes.js";
import { ItemDraft } from "./item-draft.js";
import type { Item, ItemWriteResult, LiveItem, Upsert, WaitingUpsert } from "./item-types.js";

interface Stored {
  version: number;
  stamp: string;
  itemCount: number;
  items: (LiveItem & { updatedAt: string; vectorHash: string | null })[];
  variantCounts: [number, number][];
}

// Larger groups are no faster per row, and keep readers of the embedded database waiting.
const mostRowsShared = 256;

/** Takes the next group off the front. It is empty if an earlier turn took all that waited. */
export function takeGroup(waiting: WaitingUpsert[]): WaitingUpsert[] {
  let rows = 0;
  const end = waiting.findIndex(({ valid }) => {
    rows += valid.length;
    return rows > mostRowsShared;
  });
  return waiting.splice(0, end < 0 ? waiting.length : Math.max(1, end));
}

/** If the database refuses a group, its upserts go one by one, so that only the one at fault fails. */
export async function commitGroup(db: Database, upserts: WaitingUpsert[]): Promise<void> {
  if (upserts.length === 0) return;
  try {
    const results = await commitOptimistically(db, async (tx) => {
      const group = new Group(await readStored(tx, upserts), db);
      return group.toCommit(upserts.map((upsert) => group.apply(upsert)));
    });
    for (const [at, result] of results.entries()) upserts[at].resolve(result);
  } catch (error) {
    if (upserts.length === 1 || outageOf(error)) for (const { reject } of upserts) reject(error);
    else for (const upsert of upserts) await commitGroup(db, [upsert]);
  }
}

/** What an upsert of rows that have passed validation would answer. Nothing is written. */
export async function rehearseUpsert(db: Database, rows: ItemInput[]): Promise<ItemWriteResult> {
  const upsert = { valid: [...rows.entries()], problems: [], atomic: false };
  return new Group(await readStored(db.prisma, [upsert]), db).apply(upsert);
}

function idsIn({ valid }: Upsert): string[] {
  return valid.flatMap(([, { id, parentId }]) => (parentId == null ? id : [id, parentId]));
}

/** The items that the rows name, and those that their aliases stand for. */
async function readStored(tx: Transaction, upserts: Upsert[]): Promise<Stored> {
  const ids = upserts.flatMap(idsIn);
  const stored = await readItems(tx, upserts, ids);
  const aliases = stored.items.flatMap(({ id, aliasOf }) => (aliasOf === null ? [] : id));
  if (aliases.length === 0) return stored;
  return readItems(tx, upserts, [...ids, ...(await idsBehind(tx, aliases)).values()]);
}

async function readItems(tx: Transaction, upserts: Upsert[], ids: string[]): Promise<Stored> {
  const moves = upserts.some(({ valid }) => valid.some(([, { parentId }]) => parentId != null));
  const [{ stored }] = await tx.$queryRaw<{ stored: string }[]>`
    WITH named AS (${liveItems} WHERE id = ANY(${ids}::text[]))
    SELECT json_build_object(
      'version', "catalogVersion", 'stamp', stamp, 'itemCount', "itemCount",
      'items', ARRAY(SELECT to_json(named) FROM named),
      'variantCounts', ARRAY(
        SELECT json_build_array("parentNumber", count(*)) FROM "Item"
        WHERE ${moves}::boolean AND "parentNumber" = ANY(ARRAY(SELECT number FROM named))
        GROUP BY "parentNumber"))::text AS stored
    FROM "Store"`;
  return JSON.parse(stored);
}

/** Selects these objects as rows of the table. It selects none if another write committed first. */
function rowsFor(table: string, rows: object[]): Prisma.Sql {
  return Prisma.sql`
    SELECT * FROM json_populate_recordset(NULL::"${Prisma.raw(table)}", ${JSON.stringify(rows)}::json)
    WHERE ${isCurrent}`;
}

class Group {
  private version: number;
  private itemCount: number;
  private variantCounts: Map<number, number>;
  private readonly items = new Map<string, Item>();
  private readonly storedIds = new Map<number, string>();
  private readonly changed = new Map<string, Item>();
  private readonly vectors = new Map<number, number[] | null>();
  /** The variants that each product lost, by its number. The product need not have been read. */
  private readonly lastVariants = new Map<number, number[]>();
  private readonly leavers: [product: number, variant: number][] = [];
  private readonly changes: Change[] = [];
  private readonly heldTypes: (HeldType & { addedIn: number })[] = [];

  constructor(
    private readonly stored: Stored,
    private readonly db: Database,
  ) {
    this.version = stored.version;
    this.itemCount = stored.itemCount;
    this.variantCounts = new Map(stored.variantCounts);
    for (const { blocked, ...item } of stored.items) {
      this.storedIds.set(item.number, item.id);
      this.items.set(item.id, {
        ...item,
        contentVersion: BigInt(item.contentVersion),
        createdAt: new Date(item.createdAt),
        updatedAt: new Date(item.updatedAt),
      });
    }
  }

  /** Applies an upsert on top of the group's earlier ones. A refused one leaves nothing behind. */
  apply(upsert: Upsert): ItemWriteResult {
    const { itemCount, db } = this;
    const version = this.version + 1;
    const valid = upsert.valid.map(([at, row]): [number, ItemInput] => [at, this.withIds(row)]);
    const stored = idsIn({ ...upsert, valid }).flatMap((id) => this.items.get(id) ?? []);
    const variantCounts = new Map(this.variantCounts);
    const draft = new ItemDraft({
      stored,
      variantCounts,
      itemCount,
      version,
      limits: db.limits,
      now: new Date(db.clock()),
    });
    const refused = draft.applyAll(valid);
    const problems = [...upsert.problems, ...refused];
    problems.sort((a, b) => Number(a.path[0]) - Number(b.path[0]));
    if (upsert.atomic && problems.length > 0) {
      return { count: 0, changed: 0, problems, catalogVersion: this.version };
    }

    const changed = draft.changedItems();
    if (changed.length > 0) {
      Object.assign(this, { version, variantCounts, itemCount: draft.itemCount });
      for (const item of changed) {
        this.items.set(item.id, item);
        this.changed.set(item.id, item);
        const vector = draft.vectors.get(item.id);
        // Rounded first, since PostgreSQL refuses a number too small for 32 bits.
        if (vector !== undefined) this.vectors.set(item.number, vector?.map(Math.fround) ?? null);
      }
      const lost = draft.lostVariants();
      for (const [product, variants] of lost) {
        this.lastVariants.set(product, variants);
        for (const variant of variants) this.leavers.push([product, variant]);
      }
      this.changes.push({ itemNumbers: [...changed.map(({ number }) => number), ...lost.keys()] });
      for (const type of typesHeld(changed)) this.heldTypes.push({ ...type, addedIn: version });
    }
    const count = upsert.valid.length - refused.length;
    return { count, changed: changed.length, problems, catalogVersion: this.version };
  }

  /** A row with no title, such as one of stock, is about the item that its alias names, and makes no new one. */
  private withIds(row: ItemInput): ItemInput {
    const behind = (name: string): string => {
      const id = this.storedIds.get(this.items.get(name)?.aliasOf ?? -1);
      return id !== undefined && !this.items.get(id)?.deleted ? id : name;
    };
    const isUpdate = !row.title && row.parentId == null && row.isInFeed !== false;
    const parentId = row.parentId && behind(row.parentId);
    return isUpdate ? { ...row, id: behind(row.id) } : { ...row, parentId };
  }

  toCommit(result: ItemWriteResult[]): Commit<ItemWriteResult[]> {
    const { stored, changes, itemCount } = this;
    const writes = [this.writeItems(), ...this.writeLostVariants()];
    return {
      result,
      since: stored.version,
      follows: stored.stamp,
      changes,
      itemCount,
      writes,
      edits: this.edits(),
    };
  }

  private writeItems(): Prisma.Sql {
    const items = [...this.changed.values()].map((item) => ({
      ...item,
      contentVersion: String(item.contentVersion),
      lastVariants: this.lastVariants.get(item.number) ?? item.lastVariants,
    }));
    const vectors = Array.from(this.vectors, ([number, vector]) => ({ number, vector }));
    return Prisma.sql`
      types AS (INSERT INTO "HeldType" ${rowsFor("HeldType", this.heldTypes)} ON CONFLICT DO NOTHING),
      given AS (${rowsFor("ItemVector", vectors)}),
      removed AS (
        DELETE FROM "ItemVector" WHERE number = ANY(ARRAY(SELECT number FROM given WHERE vector IS NULL))),
      kept AS (
        INSERT INTO "ItemVector" SELECT * FROM given WHERE vector IS NOT NULL
        ON CONFLICT (number) DO UPDATE SET vector = excluded.vector),
      items AS (
        INSERT INTO "Item" ${rowsFor("Item", items)}
        ON CONFLICT (number) DO UPDATE SET
          title = excluded.title, description = excluded.description, attributes = excluded.attributes,
          "parentNumber" = excluded."parentNumber", deleted = false, "vectorHash" = excluded."vectorHash",
          "contentVersion" = excluded."contentVersion", "lastVariants" = excluded."lastVariants",
          listed = excluded.listed, "leftFeed" = excluded."leftFeed", "aliasOf" = NULL,
          "createdAt" = excluded."createdAt", "updatedAt" = excluded."updatedAt")`;
  }

  /** A statement can write a row only once, so this leaves out the products that `writeItems` has. */
  private writeLostVariants(): Prisma.Sql[] {
    if (this.lastVariants.size === 0) return [];
    const upserted = new Set(Array.from(this.changed.values(), ({ number }) => number));
    const products = [...this.lastVariants]
      .filter(([number]) => !upserted.has(number))
      .map(([number, lastVariants]) => ({ number, lastVariants }));
    return [
      Prisma.sql`blocks AS (${passBlocksOn(this.leavers, isCurrent)})`,
      Prisma.sql`products AS (
        UPDATE "Item" SET "lastVariants" = product."lastVariants"
        FROM (${rowsFor("Item", products)}) product WHERE "Item".number = product.number)`,
    ];
  }

  /**
   * Undefined if an item is new or has moved to another product. Whether it is blocked is then
   * known only to the database, since blocking an ID that has no item takes no new version.
   */
  private edits(): Commit<unknown>["edits"] {
    const items = this.stored.items.flatMap((before): LiveItem[] => {
      const item = this.changed.get(before.id);
      if (!item || before.deleted || before.parentNumber !== item.parentNumber) return [];
      const { title, description, attributes, listed, leftFeed } = item;
      const contentVersion = Number(item.contentVersion);
      return [{ ...before, title, description, attributes, listed, leftFeed, contentVersion }];
    });
    if (items.length < this.changed.size || this.lastVariants.size > 0) return undefined;
    const { version: since, stamp: follows } = this.stored;
    return { since, follows, version: this.version, items, heldTypes: this.heldTypes };
  }
}
