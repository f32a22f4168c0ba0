// Blocks: items that no recommendation may hold, whatever any set says.

import { type CatalogWrite, writeCatalog } from "../database/commit.js";
import type { Database } from "../database/database.js";
import { type Block, Prisma } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import {
  checkId,
  checkSize,
  checkText,
  invalid,
  isStorable,
  notFound,
  screenRows,
  within,
} from "../validation.js";
import { idsBehind } from "./aliases.js";

export type { Block };

export interface BlockResult {
  count: number;
  problems: Problem[];
  catalogVersion: number;
}

export function findBlocks(db: Database, itemIds: readonly string[]): Promise<Block[]> {
  return db.prisma.$queryRaw<Block[]>`
    SELECT * FROM "Block" WHERE "itemId" = ANY(${itemIds.filter(isStorable)}::text[])`;
}

export function listBlocks(db: Database, take: number, afterId = ""): Promise<Block[]> {
  const where = { itemId: { gt: afterId } };
  return db.prisma.block.findMany({ where, orderBy: { itemId: "asc" }, take });
}

export function countBlocks(db: Database): Promise<number> {
  return db.prisma.block.count();
}

/** An unknown ID is blocked too, in case its item is added later, and reported, in case it is a typo. */
export function blockItems(
  db: Database,
  ids: readonly string[],
  reason: string,
): Promise<BlockResult & { unknownIds: string[] }> {
  const screened = screenRows(ids, db.limits, (id, limits) => checkId([], id, limits));
  const given = screened.valid.map(([, id]) => id);
  const badReason =
    checkText(["reason"], reason) ??
    checkSize(["reason"], "The reason's length", reason.length, db.limits, "textLength") ??
    (reason.trim() === "" ? invalid(["reason"], "Say why the items are blocked.") : undefined);
  return writeCatalog(db, async (write) => {
    if (badReason) return { count: 0, problems: [badReason], unknownIds: [] };
    const behind = await idsBehind(write.tx, given);
    const valid = [...new Set(given.map((id) => behind.get(id) ?? id))];
    // An alias is blocked beside its item, since it may come to name another.
    const names = [...valid, ...behind.keys()];
    await write.tx.$executeRaw`
      INSERT INTO "Block" ("itemId", reason) SELECT unnest(${names}::text[]), ${reason}
      ON CONFLICT ("itemId") DO UPDATE SET reason = excluded.reason, "parentId" = NULL`;
    await write.tx.$executeRaw`
      INSERT INTO "Block" ("itemId", reason, "parentId")
      SELECT variant.id, ${reason}, parent.id
      FROM "Item" parent JOIN "Item" variant ON variant."parentNumber" = parent.number
      WHERE parent.id = ANY(${valid}::text[]) ON CONFLICT DO NOTHING`;
    const known = await logItems(write, valid);
    return {
      count: valid.length,
      problems: screened.problems.map((problem) => within("ids", problem)),
      unknownIds: valid.filter((id) => !known.has(id)),
    };
  });
}

export function unblockItems(db: Database, given: readonly string[]): Promise<BlockResult> {
  return writeCatalog(db, async (write) => {
    const behind = await idsBehind(write.tx, given);
    const ids = given.map((id) => behind.get(id) ?? id);
    const named = ids.filter(isStorable);
    const rows = await write.tx.$queryRaw<{ itemId: string }[]>`
      DELETE FROM "Block" WHERE "itemId" = ANY(${named}::text[]) OR "parentId" = ANY(${named}::text[])
        OR (SELECT item.id FROM "Item" alias JOIN "Item" item ON item.number = alias."aliasOf"
          WHERE alias.id = "Block"."itemId") = ANY(${named}::text[])
      RETURNING "itemId"`;
    const freed = new Set(rows.map(({ itemId }) => itemId));
    await logItems(write, [...freed]);
    const problems = ids.flatMap((id, index): Problem[] =>
      freed.has(id) ? [] : [notFound(["ids", index], `"${id}" is not blocked.`)],
    );
    return { count: new Set(named.filter((id) => freed.has(id))).size, problems };
  });
}

/**
 * A statement that copies a product's block to the variants that leave it, each given as [product,
 * variant]. A variant that joined after the product was blocked has no block of its own until then.
 */
export function passBlocksOn(
  leavers: [number, number][],
  condition = Prisma.sql`TRUE`,
): Prisma.Sql {
  return Prisma.sql`
    INSERT INTO "Block" ("itemId", reason, "parentId", "createdAt")
    SELECT variant.id, b.reason, coalesce(b."parentId", b."itemId"), b."createdAt"
    FROM unnest(${leavers.map(([product]) => product)}::int[],
      ${leavers.map(([, variant]) => variant)}::int[]) leaver(product, variant)
    JOIN "Item" product ON product.number = leaver.product
    JOIN "Block" b ON b."itemId" = product.id
    JOIN "Item" variant ON variant.number = leaver.variant
    WHERE ${condition} ON CONFLICT DO NOTHING`;
}

/**
 * Logs these items with their variants, and gives the IDs of those that exist now. A deleted one is
 * logged too, since its block may hold for the product that it left.
 */
async function logItems({ tx, log }: CatalogWrite, ids: string[]): Promise<Set<string>> {
  const items = await tx.$queryRaw<{ number: number; id: string; deleted: boolean }[]>`
    WITH named AS (SELECT number, id, deleted FROM "Item" WHERE id = ANY(${ids}::text[]))
    SELECT * FROM named
    UNION SELECT number, id, deleted FROM "Item"
    WHERE "parentNumber" = ANY(ARRAY(SELECT number FROM named))`;
  if (items.length > 0) log({ itemNumbers: items.map(({ number }) => number) });
  return new Set(items.filter(({ deleted }) => !deleted).map(({ id }) => id));
}
