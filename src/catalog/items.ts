// Reads and writes items.

import { typesHeld } from "./attributes.js";
import { writeCatalog } from "./change-log.js";
import type { Database, Transaction } from "./database.js";
import type { Item as ItemRow } from "./generated/client.js";
import type { Attributes, ItemInput, Problem, WriteResult } from "./inputs.js";
import { ItemDraft } from "./item-draft.js";
import { checkItem, isStorable, screenRows } from "./validation.js";

export type Item = Omit<ItemRow, "attributes"> & { attributes: Attributes };
export type ItemWriteResult = WriteResult & { catalogVersion: number };

export async function findItems(db: Database, ids: readonly string[]): Promise<Item[]> {
  return db.prisma.$queryRaw<Item[]>`
    SELECT * FROM "Item" WHERE id = ANY(${ids.filter(isStorable)}::text[]) AND NOT deleted`;
}

export function findItemsByNumber(db: Database, numbers: readonly number[]): Promise<Item[]> {
  return db.prisma.$queryRaw<Item[]>`
    SELECT * FROM "Item" WHERE number = ANY(${numbers}::int[]) AND NOT deleted`;
}

export async function existingItemIds(db: Database, ids: readonly string[]): Promise<Set<string>> {
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM "Item" WHERE id = ANY(${ids.filter(isStorable)}::text[]) AND NOT deleted`;
  return new Set(rows.map(({ id }) => id));
}

/** With variants and deleted items. */
export async function countItemsEver(db: Database): Promise<number> {
  return (await db.prisma.store.findFirstOrThrow()).itemCount;
}

/** Every item in the order of its number, deleted ones too, a page at a time. */
export async function* scanItems(tx: Transaction): AsyncGenerator<Item[]> {
  for (let after = -1; ; ) {
    const page = await tx.$queryRaw<Item[]>`
      SELECT * FROM "Item" WHERE number > ${after} ORDER BY number LIMIT 5000`;
    if (page.length === 0) return;
    yield page;
    after = page[page.length - 1].number;
  }
}

/** The listed items whose words changed after `version`, in the order of those changes. */
export async function* scanRewordedItems(db: Database, version: number): AsyncGenerator<Item[]> {
  const take = 2000;
  for (let after = { contentVersion: BigInt(version + 1), number: -1 }; ; ) {
    const page = await db.prisma.$queryRaw<Item[]>`
      SELECT * FROM "Item"
      WHERE ("contentVersion", number) > (${after.contentVersion}, ${after.number})
        AND NOT deleted AND "parentNumber" IS NULL
      ORDER BY "contentVersion", number LIMIT ${take}`;
    if (page.length > 0) yield page;
    if (page.length < take) return;
    after = page[take - 1];
  }
}

export function upsertItems(
  db: Database,
  rows: readonly ItemInput[],
  { atomic = false }: { atomic?: boolean } = {},
): Promise<ItemWriteResult> {
  const { limits } = db;
  const { valid, problems } = screenRows(rows, limits, checkItem);
  const ids = valid.flatMap(([, { id, parentId }]) => (parentId == null ? id : [id, parentId]));
  return writeCatalog(db, async ({ tx, version, itemCount, log }) => {
    const stored = await tx.$queryRaw<Item[]>`SELECT * FROM "Item" WHERE id = ANY(${ids}::text[])`;
    const variantCounts = await countVariants(tx, ids.length > valid.length ? stored : []);
    const draft = new ItemDraft({ stored, variantCounts, itemCount, version, limits });
    problems.push(...draft.applyAll(valid));
    problems.sort((a, b) => Number(a.path[0]) - Number(b.path[0]));
    if (atomic && problems.length > 0) return { count: 0, changed: 0, problems };

    const changed = draft.changedItems();
    if (changed.length > 0) {
      await storeItems(tx, changed, version);
      await log({ itemNumbers: changed.map(({ number }) => number), itemCount: draft.itemCount });
    }
    return { count: rows.length - problems.length, changed: changed.length, problems };
  });
}

/** An item's variants go with it. */
export function deleteItems(db: Database, ids: readonly string[]): Promise<ItemWriteResult> {
  return writeCatalog(db, async ({ tx, log }) => {
    const deleted = await tx.$queryRaw<{ number: number; id: string }[]>`
      WITH named AS (
        SELECT number FROM "Item" WHERE id = ANY(${ids.filter(isStorable)}::text[]) AND NOT deleted)
      UPDATE "Item" SET deleted = true, title = NULL, description = NULL, attributes = '{}',
        "parentNumber" = NULL, "updatedAt" = now()
      WHERE number = ANY(ARRAY(
        SELECT number FROM named
        UNION SELECT number FROM "Item" WHERE "parentNumber" = ANY(ARRAY(SELECT number FROM named))))
      RETURNING number, id`;
    if (deleted.length > 0) await log({ itemNumbers: deleted.map(({ number }) => number) });
    const found = new Set(deleted.map(({ id }) => id));
    const problems = ids.flatMap((id, index): Problem[] =>
      found.has(id)
        ? []
        : [{ code: "NOT_FOUND", path: [index], message: `There is no item "${id}".` }],
    );
    return {
      count: new Set(ids.filter((id) => found.has(id))).size,
      changed: found.size,
      problems,
    };
  });
}

async function countVariants(tx: Transaction, parents: Item[]): Promise<Map<number, number>> {
  if (parents.length === 0) return new Map();
  const rows = await tx.$queryRaw<{ parentNumber: number; count: number }[]>`
    SELECT "parentNumber", count(*)::int FROM "Item"
    WHERE "parentNumber" = ANY(${parents.map(({ number }) => number)}::int[]) GROUP BY 1`;
  return new Map(rows.map(({ parentNumber, count }) => [parentNumber, count]));
}

async function storeItems(tx: Transaction, items: Item[], version: number): Promise<void> {
  const json = JSON.stringify(
    items.map((item) => ({ ...item, contentVersion: String(item.contentVersion) })),
  );
  await tx.$executeRaw`
    WITH types AS (
      INSERT INTO "HeldType" (name, keyed, type, "addedIn")
      SELECT name, keyed, type, ${version}
      FROM json_populate_recordset(NULL::"HeldType", ${JSON.stringify(typesHeld(items))}::json)
      ON CONFLICT DO NOTHING)
    INSERT INTO "Item" SELECT * FROM json_populate_recordset(NULL::"Item", ${json}::json)
    ON CONFLICT (number) DO UPDATE SET
      title = excluded.title, description = excluded.description, attributes = excluded.attributes,
      "parentNumber" = excluded."parentNumber", deleted = false,
      "contentVersion" = excluded."contentVersion",
      "createdAt" = excluded."createdAt", "updatedAt" = excluded."updatedAt"`;
}
