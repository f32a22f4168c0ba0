// API keys, and the secrets that every process on one database shares.

import { writeCatalog } from "../database/commit.js";
import type { Database } from "../database/database.js";
import type { ApiKey } from "../generated/client.js";
import { isStorable } from "../validation.js";

export type { ApiKey };

/** Gives no key if a working one has that name, unless `replaces` says that the new one takes its place. */
export function storeKey(
  db: Database,
  data: Omit<ApiKey, "createdAt" | "revokedAt">,
  replaces: (namesake: ApiKey) => boolean,
): Promise<{ apiKey?: ApiKey; catalogVersion: number }> {
  return writeCatalog(db, async ({ tx, log }) => {
    const working = await tx.apiKey.findMany({ where: { revokedAt: null } });
    const namesake = working.find(({ name }) => isSameName(name, data.name));
    if (namesake && !replaces(namesake)) return {};
    if (namesake) await tx.apiKey.delete({ where: { id: namesake.id } });
    log({ touchesConfig: true });
    return { apiKey: await tx.apiKey.create({ data }) };
  });
}

export function isSameName(a: string, b: string): boolean {
  return a.trim().localeCompare(b.trim(), "en", { sensitivity: "accent" }) === 0;
}

/** The key's row stays, so that people can still see what it was. */
export function revokeKey(
  db: Database,
  id: string,
): Promise<{ isFound: boolean; catalogVersion: number }> {
  return writeCatalog(db, async ({ tx, log }) => {
    const key = isStorable(id) ? await tx.apiKey.findUnique({ where: { id } }) : null;
    if (key?.revokedAt === null) {
      await tx.apiKey.update({ where: { id }, data: { revokedAt: new Date() } });
      log({ touchesConfig: true });
    }
    return { isFound: key !== null };
  });
}

export function listKeys(db: Database, take?: number, afterId = ""): Promise<ApiKey[]> {
  return db.prisma.apiKey.findMany({
    where: { id: { gt: afterId } },
    orderBy: { id: "asc" },
    take,
  });
}

export function countKeys(db: Database): Promise<number> {
  return db.prisma.apiKey.count();
}

/** Stores `candidate` unless a hash is there already, and returns whichever is then stored. */
export async function claimAdminKeyHash(db: Database, candidate: string): Promise<string> {
  // Read first, so that a server can start while the disk is full.
  const { adminKeyHash: stored } = await db.prisma.store.findFirstOrThrow();
  if (stored !== null) return stored;
  const [{ adminKeyHash }] = await db.prisma.$queryRaw<{ adminKeyHash: string }[]>`
    UPDATE "Store" SET "adminKeyHash" = coalesce("adminKeyHash", ${candidate})
    RETURNING "adminKeyHash"`;
  return adminKeyHash;
}

export async function readSigningSecret(db: Database): Promise<string> {
  return (await db.prisma.store.findFirstOrThrow()).signingSecret;
}
