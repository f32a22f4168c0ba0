// The secrets that every process on one database shares.

import type { Database } from "./database.js";

/** Stores `candidate` unless a hash is there already, and gives the one that holds. */
export async function claimAdminKeyHash(db: Database, candidate: string): Promise<string> {
  const [{ adminKeyHash }] = await db.prisma.$queryRaw<{ adminKeyHash: string }[]>`
    UPDATE "Store" SET "adminKeyHash" = coalesce("adminKeyHash", ${candidate})
    RETURNING "adminKeyHash"`;
  return adminKeyHash;
}

export async function readSigningSecret(db: Database): Promise<string> {
  return (await db.prisma.store.findFirstOrThrow()).signingSecret;
}
