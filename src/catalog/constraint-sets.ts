// Reads and writes the definitions of constraint sets.

import type { Limits } from "../limits.js";
import { type CatalogWrite, writeCatalog } from "./change-log.js";
import type { Database } from "./database.js";
import type { ConstraintSet } from "./generated/client.js";
import type { Problem } from "./inputs.js";
import { editEntries, type ListEdit } from "./set-entries.js";
import { checkId, checkSize, checkText, isStorable, within } from "./validation.js";

export type { ConstraintSet };

/** What is undefined stays as it was. */
export interface SetInput {
  description?: string | null;
  include?: readonly string[] | null;
  exclude?: readonly string[] | null;
  enforced?: boolean | null;
}

export interface SetWriteResult {
  set?: ConstraintSet;
  problems: Problem[];
  catalogVersion: number;
}

type Outcome = Omit<SetWriteResult, "catalogVersion">;
type IdLists = Record<string, readonly string[] | null | undefined>;

export function findSets(db: Database, ids: readonly string[]): Promise<ConstraintSet[]> {
  return db.prisma.constraintSet.findMany({ where: { id: { in: ids.filter(isStorable) } } });
}

export function listSets(db: Database, take: number, afterId = ""): Promise<ConstraintSet[]> {
  const where = { id: { gt: afterId } };
  return db.prisma.constraintSet.findMany({ where, orderBy: { id: "asc" }, take });
}

export function countSets(db: Database): Promise<number> {
  return db.prisma.constraintSet.count();
}

export function upsertSet(
  db: Database,
  id: string,
  input: SetInput,
  expectedVersion?: number | null,
): Promise<SetWriteResult> {
  const { description, include, exclude, enforced } = input;
  const problems = [
    checkId(["id"], id, db.limits),
    checkText(["input", "description"], description),
    ...checkLists({ include, exclude }, db.limits).map((problem) => within("input", problem)),
  ].filter((problem) => problem !== undefined);

  return writeCatalog(db, async (write): Promise<Outcome> => {
    if (problems.length > 0) return { problems };
    const stored = await findSet(write, id);
    if (expectedVersion != null && expectedVersion !== (stored?.version ?? 0)) {
      return { problems: [conflict(id, expectedVersion, stored)] };
    }
    const edits: ListEdit[] = [];
    if (include !== undefined) edits.push({ included: true, add: include ?? [], remove: "others" });
    if (exclude !== undefined)
      edits.push({ included: false, add: exclude ?? [], remove: "others" });
    const before = stored ?? (await createSet(write, id));
    return revise(write, before, edits, {
      description: description === undefined ? before.description : description,
      enforced: enforced ?? before.enforced,
    });
  });
}

export function updateSetItems(
  db: Database,
  id: string,
  lists: Pick<SetInput, "include" | "exclude"> & { reset?: readonly string[] | null },
): Promise<SetWriteResult> {
  const [include, exclude, reset] = [lists.include ?? [], lists.exclude ?? [], lists.reset ?? []];
  const problems = checkLists({ include, exclude, reset }, db.limits);
  return writeCatalog(db, async (write): Promise<Outcome> => {
    const stored = await findSet(write, id);
    if (!stored) return { problems: [notFound(id)] };
    if (problems.length > 0) return { problems };
    // An ID in several lists ends up in the most cautious of them.
    const forcedOut = new Set(exclude);
    const forcedIn = include.filter((itemId) => !forcedOut.has(itemId));
    const edits = [
      { included: true, add: forcedIn, remove: [...exclude, ...reset] },
      { included: false, add: exclude, remove: [...include, ...reset] },
    ];
    return revise(write, stored, edits, {});
  });
}

export function deleteSet(db: Database, id: string): Promise<SetWriteResult> {
  return writeCatalog(db, async (write): Promise<Outcome> => {
    const set = await findSet(write, id);
    if (!set) return { problems: [notFound(id)] };
    await write.tx.constraintSet.delete({ where: { id } });
    await write.log({ setIds: [id] });
    return { set, problems: [] };
  });
}

async function findSet({ tx }: CatalogWrite, id: string): Promise<ConstraintSet | null> {
  return isStorable(id) ? tx.constraintSet.findUnique({ where: { id } }) : null;
}

function createSet({ tx, version }: CatalogWrite, id: string): Promise<ConstraintSet> {
  return tx.constraintSet.create({ data: { id, version: 0, createdIn: version } });
}

/** Takes the set's next version, unless the definition is the same as before. */
async function revise(
  write: CatalogWrite,
  before: ConstraintSet,
  edits: ListEdit[],
  fields: Partial<Pick<ConstraintSet, "description" | "enforced">>,
): Promise<Outcome> {
  const { id } = before;
  let changed =
    before.version === 0 ||
    Object.entries(fields).some(([name, value]) => before[name as keyof typeof fields] !== value);
  for (const edit of edits) changed = (await editEntries(write, id, edit)) || changed;
  if (!changed) return { set: before, problems: [] };
  const data = { ...fields, version: before.version + 1 };
  const set = await write.tx.constraintSet.update({ where: { id }, data });
  await write.log({ setIds: [id] });
  return { set, problems: [] };
}

function checkLists(lists: IdLists, limits: Limits): Problem[] {
  return Object.entries(lists).flatMap(
    ([name, ids]) =>
      checkSize([name], "The number of IDs", ids?.length ?? 0, limits, "idsPerList") ??
      ids?.flatMap((id, index) => checkId([name, index], id, limits) ?? []) ??
      [],
  );
}

function notFound(id: string): Problem {
  const message = `There is no constraint set "${id}". List them with the constraintSets query.`;
  return { code: "NOT_FOUND", path: ["id"], message };
}

function conflict(id: string, expected: number, stored: ConstraintSet | null): Problem {
  const state = stored ? `is at version ${stored.version}` : "does not exist";
  const message = `The set "${id}" ${state}, but version ${expected} was expected. Read it again, then repeat the change.`;
  return { code: "CONFLICT", path: ["expectedVersion"], message };
}
