// Commits several upserts of items together, in two statements. Each keeps its own version and result.

import { lockCatalog } from "../database/change-log.js";
import type { Database, Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { ItemInput } from "../inputs.js";
import { type HeldType, typesHeld } from "./attributes.js";
import { passBlocksOn } from "./blocks.js";
import { liveItems } from "./changes.js";
import { ItemDraft } from "./item-draft.js";
import type { Item, ItemEdits, ItemWriteResult, LiveItem, Upsert } from "./item-types.js";

interface Stored {
  version: number;
  itemCount: number;
  items: (LiveItem & { updatedAt: string; vectorHash: string | null })[];
  variantCounts: [number, number][];
}

/**
 * The first try holds no lock between its statements, so requests can read in between. If another
 * process wrote meanwhile, the second takes the lock first.
 */
export async function commitUpserts(db: Database, upserts: Upsert[]): Promise<ItemWriteResult[]> {
  type Committed = { results: ItemWriteResult[]; edits?: ItemEdits };
  const attempt = async (tx: Transaction): Promise<Committed | undefined> => {
    const group = new Group(await readStored(tx, upserts), db);
    const results = upserts.map((upsert) => group.apply(upsert));
    return (await group.store(tx)) ? { results, edits: group.edits() } : undefined;
  };
  const { results, edits } =
    (await attempt(db.prisma)) ?? ((await lockCatalog(db, attempt)) as Committed);
  if (edits) db.commits.emit("items", edits);
  return results;
}

/** What an upsert of rows that have passed validation would answer. Nothing is written. */
export async function rehearseUpsert(db: Database, rows: ItemInput[]): Promise<ItemWriteResult> {
  const upsert = { valid: [...rows.entries()], problems: [], atomic: false };
  return new Group(await readStored(db.prisma, [upsert]), db).apply(upsert);
}

function idsIn({ valid }: Upsert): string[] {
  return valid.flatMap(([, { id, parentId }]) => (parentId == null ? id : [id, parentId]));
}

async function readStored(tx: Transaction, upserts: Upsert[]): Promise<Stored> {
  const moves = upserts.some(({ valid }) => valid.some(([, { parentId }]) => parentId != null));
  const [{ stored }] = await tx.$queryRaw<{ stored: string }[]>`
    WITH named AS (${liveItems} WHERE id = ANY(${upserts.flatMap(idsIn)}::text[]))
    SELECT json_build_object(
      'version', "catalogVersion", 'itemCount', "itemCount",
      'items', ARRAY(SELECT to_json(named) FROM named),
      'variantCounts', ARRAY(
        SELECT json_build_array("parentNumber", count(*)) FROM "Item"
        WHERE ${moves}::boolean AND "parentNumber" = ANY(ARRAY(SELECT number FROM named))
        GROUP BY "parentNumber"))::text AS stored
    FROM "Store"`;
  return JSON.parse(stored);
}

class Group {
  private version: number;
  private itemCount: number;
  private variantCounts: Map<number, number>;
  private readonly items = new Map<string, Item>();
  private readonly changed = new Map<string, Item>();
  private readonly vectors = new Map<number, number[] | null>();
  /** By product. It need not be among the items that were read. */
  private readonly lastVariants = new Map<number, number[]>();
  private readonly leavers: [product: number, variant: number][] = [];
  private readonly log: { version: number; itemNumbers: number[] }[] = [];
  private readonly heldTypes: (HeldType & { addedIn: number })[] = [];

  constructor(
    private readonly stored: Stored,
    private readonly db: Database,
  ) {
    this.version = stored.version;
    this.itemCount = stored.itemCount;
    this.variantCounts = new Map(stored.variantCounts);
    for (const { blocked, ...item } of stored.items) {
      this.items.set(item.id, {
        ...item,
        contentVersion: BigInt(item.contentVersion),
        createdAt: new Date(item.createdAt),
        updatedAt: new Date(item.updatedAt),
      });
    }
  }

  /** On top of those before it. One that is refused leaves nothing behind. */
  apply(upsert: Upsert): ItemWriteResult {
    const { itemCount, db } = this;
    const version = this.version + 1;
    const stored = idsIn(upsert).flatMap((id) => this.items.get(id) ?? []);
    const variantCounts = new Map(this.variantCounts);
    const draft = new ItemDraft({
      stored,
      variantCounts,
      itemCount,
      version,
      limits: db.limits,
      now: new Date(db.clock()),
    });
    const refused = draft.applyAll(upsert.valid);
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
      const itemNumbers = [...changed.map(({ number }) => number), ...lost.keys()];
      this.log.push({ version, itemNumbers });
      for (const type of typesHeld(changed)) this.heldTypes.push({ ...type, addedIn: version });
    }
    const count = upsert.valid.length - refused.length;
    return { count, changed: changed.length, problems, catalogVersion: this.version };
  }

  /** False, with nothing written, if the catalog is no longer at the version that was read. */
  async store(tx: Transaction): Promise<boolean> {
    if (this.log.length === 0) return true;
    const items = [...this.changed.values()].map((item) => ({
      ...item,
      contentVersion: String(item.contentVersion),
      lastVariants: this.lastVariants.get(item.number) ?? item.lastVariants,
    }));
    const vectors = Array.from(this.vectors, ([number, vector]) => ({ number, vector }));
    // Each part waits on `counter`, which takes the lock and then tests the version.
    const written = await tx.$executeRaw`
      WITH counter AS (
        UPDATE "Store" SET "catalogVersion" = ${this.version}, "itemCount" = ${this.itemCount}
        WHERE "catalogVersion" = ${this.stored.version} RETURNING 1),
      log AS (
        INSERT INTO "Change" (version, "itemNumbers", "setIds")
        SELECT version, "itemNumbers", '{}'
        FROM json_populate_recordset(NULL::"Change", ${JSON.stringify(this.log)}::json)
        WHERE EXISTS (SELECT FROM counter)),
      types AS (
        INSERT INTO "HeldType"
        SELECT * FROM json_populate_recordset(NULL::"HeldType", ${JSON.stringify(this.heldTypes)}::json)
        WHERE EXISTS (SELECT FROM counter) ON CONFLICT DO NOTHING),
      ${this.noteLostVariants()}
      given AS (
        SELECT * FROM json_populate_recordset(NULL::"ItemVector", ${JSON.stringify(vectors)}::json)
        WHERE EXISTS (SELECT FROM counter)),
      removed AS (
        DELETE FROM "ItemVector" WHERE number = ANY(ARRAY(SELECT number FROM given WHERE vector IS NULL))),
      kept AS (
        INSERT INTO "ItemVector" SELECT * FROM given WHERE vector IS NOT NULL
        ON CONFLICT (number) DO UPDATE SET vector = excluded.vector)
      INSERT INTO "Item"
      SELECT * FROM json_populate_recordset(NULL::"Item", ${JSON.stringify(items)}::json)
      WHERE EXISTS (SELECT FROM counter)
      ON CONFLICT (number) DO UPDATE SET
        title = excluded.title, description = excluded.description, attributes = excluded.attributes,
        "parentNumber" = excluded."parentNumber", deleted = false, "vectorHash" = excluded."vectorHash",
        "contentVersion" = excluded."contentVersion", "lastVariants" = excluded."lastVariants",
        "createdAt" = excluded."createdAt", "updatedAt" = excluded."updatedAt"`;
    return written > 0;
  }

  /** A statement can write a row only once, so this part leaves out the products that it upserts. */
  private noteLostVariants(): Prisma.Sql {
    if (this.lastVariants.size === 0) return Prisma.empty;
    const upserted = new Set(Array.from(this.changed.values(), ({ number }) => number));
    const products = [...this.lastVariants]
      .filter(([number]) => !upserted.has(number))
      .map(([number, lastVariants]) => ({ number, lastVariants }));
    const blocks = passBlocksOn(this.leavers, Prisma.sql`EXISTS (SELECT FROM counter)`);
    return Prisma.sql`blocks AS (${blocks}), products AS (
      UPDATE "Item" SET "lastVariants" = product."lastVariants"
      FROM json_populate_recordset(NULL::"Item", ${JSON.stringify(products)}::json) product
      WHERE "Item".number = product.number AND EXISTS (SELECT FROM counter)),`;
  }

  /** An ID with no item can be blocked without a new version, so a new item has to be read back. */
  edits(): ItemEdits | undefined {
    const items = this.stored.items.flatMap((before): LiveItem[] => {
      const item = this.changed.get(before.id);
      if (!item || before.deleted || before.parentNumber !== item.parentNumber) return [];
      const { title, description, attributes, contentVersion } = item;
      return [
        { ...before, title, description, attributes, contentVersion: Number(contentVersion) },
      ];
    });
    if (items.length < this.changed.size || this.lastVariants.size > 0) return undefined;
    return { since: this.stored.version, version: this.version, items, heldTypes: this.heldTypes };
  }
}
