// A set's rule can name other sets. These checks, which run under the catalog's lock, make sure that
// every named set exists and that no sets name each other in a circle.

import type { Transaction } from "../database/database.js";
import type { Problem } from "../inputs.js";

/** Why the set `id` may not use these sets, if it may not. */
export async function checkUses(
  tx: Transaction,
  id: string,
  uses: string[],
): Promise<string | undefined> {
  if (uses.length === 0) return undefined;
  const reached = await tx.$queryRaw<{ id: string; uses: string[] }[]>`
    WITH RECURSIVE reached AS (
      SELECT id, uses FROM "ConstraintSet" WHERE id = ANY(${uses}::text[])
      UNION SELECT s.id, s.uses FROM reached JOIN "ConstraintSet" s ON s.id = ANY(reached.uses))
    SELECT * FROM reached`;
  const usesOf = new Map(reached.map((set) => [set.id, set.uses]));
  const userOf = new Map(uses.map((used) => [used, id]));
  for (const [set] of userOf) {
    if (set === id) return `Sets cannot use each other in a circle: ${circle(id, userOf)}.`;
    const next = usesOf.get(set);
    if (!next) return `There is no constraint set "${set}". Make it first.`;
    for (const used of next) if (!userOf.has(used)) userOf.set(used, set);
  }
  return undefined;
}

export async function checkUnused(tx: Transaction, id: string): Promise<Problem | undefined> {
  const where = { uses: { has: id } };
  const users = await tx.constraintSet.findMany({ where, orderBy: { id: "asc" }, take: 10 });
  if (users.length === 0) return checkUnplaced(tx, "set", id);
  const names = users.map((user) => `"${user.id}"`).join(", ");
  const message = `The set "${id}" is used by ${names}. Take it out of each such rule first.`;
  return { code: "IN_USE", path: ["id"], message };
}

export async function checkUnplaced(
  tx: Transaction,
  kind: "set" | "model",
  id: string,
): Promise<Problem | undefined> {
  const users = await tx.placement.findMany({
    where: { [`${kind}Ids`]: { has: id } },
    orderBy: { id: "asc" },
    take: 10,
  });
  if (users.length === 0) return undefined;
  const names = users.map((user) => `"${user.id}"`).join(", ");
  return {
    code: "IN_USE",
    path: ["id"],
    message: `The ${kind} "${id}" is used by the placement ${names}. Take it out there first.`,
  };
}

/** True if the set affects every list: it is enforced, or an enforced set is built on it. */
export async function bearsOnAll(tx: Transaction, id: string): Promise<boolean> {
  const found = await tx.$queryRaw<unknown[]>`
    WITH RECURSIVE reached AS (
      SELECT id, uses FROM "ConstraintSet" WHERE enforced
      UNION SELECT s.id, s.uses FROM reached JOIN "ConstraintSet" s ON s.id = ANY(reached.uses))
    SELECT id FROM reached WHERE id = ${id}`;
  return found.length > 0;
}

function circle(id: string, userOf: Map<string, string>): string {
  const path = [id];
  do path.push(userOf.get(path[path.length - 1]) as string);
  while (path[path.length - 1] !== id);
  return path
    .map((set) => `"${set}"`)
    .reverse()
    .join(" uses ");
}
