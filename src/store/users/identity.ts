// Who a user's ID stands for, as parts of statements: an account, if they were merged, and nobody, if erased.

import { Prisma } from "../generated/client.js";

/** The account that a guest was merged into, or else the ID itself. */
export function accountOf(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`coalesce(CASE WHEN EXISTS (SELECT FROM "MergedUser") THEN
    (SELECT merged."userId" FROM "MergedUser" merged WHERE merged."guestId" = ${id} AND merged.forwards) END, ${id})`;
}

/** Salted, so that a list of IDs alone does not tell who was erased. */
export function hashOfUser(id: Prisma.Sql): Prisma.Sql {
  return Prisma.sql`encode(sha256(convert_to((SELECT "signingSecret" FROM "Store") || ${id}, 'UTF8')), 'base64')`;
}

/** An order that only a token named keeps out nothing but its erased user's events. */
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
