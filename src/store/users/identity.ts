// Who a user's ID stands for: a user of its own, the account that it was merged into, or someone
// who was erased. Most of this file is fragments of SQL that other statements include.

import type { Transaction } from "../database/database.js";
import { Prisma } from "../generated/client.js";

/** Returns the IDs that were new. They go in sorted, so that two such writes cannot deadlock. */
export async function createMissingUsers(tx: Transaction, ids: string[]): Promise<string[]> {
  const created = await tx.$queryRaw<{ id: string }[]>`
    INSERT INTO "User" (id) SELECT id FROM unnest(${[...new Set(ids)]}::text[]) id ORDER BY id
    ON CONFLICT DO NOTHING RETURNING id`;
  return created.map(({ id }) => id);
}

/** The account that a guest was merged into, or else the ID itself. */
export function accountOf(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`coalesce(CASE WHEN EXISTS (SELECT FROM "MergedUser") THEN
    (SELECT merged."userId" FROM "MergedUser" merged WHERE merged."guestId" = ${id} AND merged.forwards) END, ${id})`;
}

/** For each ID, the account that it was merged into, or else the ID itself. */
export async function accountsOf(tx: Transaction, ids: string[]): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    SELECT ${accountOf(Prisma.sql`given.id`)} AS id
    FROM unnest(${ids}::text[]) WITH ORDINALITY AS given(id, place) ORDER BY place`;
  return rows.map(({ id }) => id);
}

/** An array of the guests whose IDs stand for this account. */
export function guestsOf(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`ARRAY(SELECT merged."guestId" FROM "MergedUser" merged WHERE merged."userId" = ${id} AND merged.forwards)`;
}

/** The hash is salted with the shop's secret, so that a list of IDs alone does not tell who was erased. */
export function hashOfUser(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`encode(sha256(convert_to((SELECT "signingSecret" FROM "Store") || ${id}, 'UTF8')), 'base64')`;
}

/** A "token_order" was named only by a token, so it keeps out only the erased user's own events. */
export type ErasedKind = "event" | "order" | "token_order";

/** What "ErasedEvent" holds for the ID of an event or of an order. */
export function hashOfErased(kind: ErasedKind, id: Prisma.Sql): Prisma.Sql {
  return hashOfUser(Prisma.sql`${Prisma.raw(`'${kind} '`)} || ${id}`);
}

/** Null unless the user with this ID was erased. With no erasure at all, no hash is computed. */
export function erasureTimeOf(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`CASE WHEN EXISTS (SELECT FROM "Erasure") THEN
    (SELECT "erasedAt" FROM "Erasure" WHERE "userHash" = ${hashOfUser(id)}) END`;
}
