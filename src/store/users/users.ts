// Reads and writes users.

import { isDeepStrictEqual } from "node:util";
import { mergeAttributes } from "../catalog/attributes.js";
import { type Database, type Transaction, Undone } from "../database/database.js";
import { holdOffRewrites } from "../events/log.js";
import type { Attributes, UserInput, WriteResult } from "../inputs.js";
import { checkBytes, checkUser, isStorable, screenRows, within } from "../validation.js";
import { accountsOf, createMissingUsers } from "./identity.js";

export interface User {
  id: string;
  attributes: Attributes;
}

export function findUsers(db: Database, ids: readonly string[]): Promise<User[]> {
  return db.prisma.$queryRaw<User[]>`
    SELECT id, attributes FROM "User" WHERE id = ANY(${ids.filter(isStorable)}::text[])`;
}

export async function listUsers(
  db: Database,
  take: number,
  afterId = "",
  startsWith?: string,
): Promise<User[]> {
  const where = { id: { gt: afterId, startsWith } };
  const select = { id: true, attributes: true };
  return (await db.prisma.user.findMany({ where, select, orderBy: { id: "asc" }, take })) as User[];
}

export async function listUserIds(db: Database, take: number, afterId: string): Promise<string[]> {
  const rows = await db.prisma.$queryRaw<{ id: string }[]>`
    SELECT id FROM "User" WHERE id > ${afterId} ORDER BY id LIMIT ${take}`;
  return rows.map(({ id }) => id);
}

export function countUsers(db: Database, startsWith?: string): Promise<number> {
  return db.prisma.user.count({ where: { id: { startsWith } } });
}

export async function upsertUsers(
  db: Database,
  rows: readonly UserInput[],
  { atomic = false, dryRun = false }: { atomic?: boolean; dryRun?: boolean } = {},
): Promise<WriteResult> {
  const { valid, problems } = screenRows(rows, db.limits, checkUser);
  const write = async (tx: Transaction): Promise<WriteResult> => {
    await holdOffRewrites(tx);
    const givenIds = valid.map(([, { id }]) => id);
    const ids = await accountsOf(tx, givenIds);
    const changed = new Set(await createMissingUsers(tx, ids));
    // Locked, so that two merges into one user cannot lose each other's attributes.
    const stored = await tx.$queryRaw<User[]>`
      SELECT id, attributes FROM "User" WHERE id = ANY(${ids}::text[]) ORDER BY id FOR NO KEY UPDATE`;
    const users = new Map(stored.map((user) => [user.id, user]));
    for (const [at, [index, row]] of valid.entries()) {
      const id = ids[at];
      const own = users.get(id)?.attributes ?? {};
      const given = mergeAttributes(own, row.attributes);
      // If the row names a merged guest, the account's own attributes win, as they did in the merge.
      const user = { id, attributes: id === row.id ? given : { ...given, ...own } };
      const problem = checkBytes(user, db.limits);
      if (problem) problems.push(within(index, problem));
      else users.set(id, user);
    }
    if (atomic && problems.length > 0) throw new Undone({ count: 0, changed: 0, problems });
    const edited = stored.flatMap((before) => {
      const user = users.get(before.id);
      return user && !isDeepStrictEqual(user, before) ? user : [];
    });
    await tx.$executeRaw`
      UPDATE "User" SET attributes = edited.attributes
      FROM json_populate_recordset(NULL::"User", ${JSON.stringify(edited)}::json) edited
      WHERE "User".id = edited.id`;
    for (const { id } of edited) changed.add(id);
    const result = { count: rows.length - problems.length, changed: changed.size, problems };
    if (dryRun) throw new Undone(result);
    return result;
  };
  try {
    return await db.prisma.$transaction(write);
  } catch (error) {
    if (error instanceof Undone) return error.result;
    throw error;
  }
}
