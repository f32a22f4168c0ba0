// Reads and writes the definitions of constraint sets.

import { isDeepStrictEqual } from "node:util";
import { omitBy } from "es-toolkit/object";
import type { Limits } from "../../limits.js";
import { type Author, commandLine, privateVersion } from "../author.js";
import { type CatalogWrite, writeCatalog } from "../database/commit.js";
import type { Database } from "../database/database.js";
import type { ConstraintSet } from "../generated/client.js";
import type { Problem } from "../inputs.js";
import {
  checkId,
  checkSize,
  checkText,
  checkVersion,
  isStorable,
  notFound,
  within,
} from "../validation.js";
import { editEntries, type ListEdit, readLists } from "./set-entries.js";
import { bearsOnAll, checkUnused, checkUses } from "./set-uses.js";

export type { ConstraintSet };

/** A field that is undefined stays as it was. */
export interface SetInput {
  description?: string | null;
  /** The caller has checked the rule's text, and `uses` are the sets that the text names. */
  rule?: { text: string; uses: string[] } | null;
  include?: readonly string[] | null;
  exclude?: readonly string[] | null;
  enforced?: boolean | null;
}

export interface SetWriteResult {
  set?: ConstraintSet;
  problems: Problem[];
  catalogVersion: number;
}

export type AuthoredWrite = CatalogWrite & { author: Author };
type Outcome = Omit<SetWriteResult, "catalogVersion">;
type Fields = Pick<ConstraintSet, "description" | "rule" | "uses" | "enforced">;
type IdLists = Record<string, readonly string[] | null | undefined>;

export function findSets(db: Database, ids: readonly string[]): Promise<ConstraintSet[]> {
  return db.prisma.constraintSet.findMany({ where: { id: { in: ids.filter(isStorable) } } });
}

export function listSets(
  db: Database,
  take: number,
  afterId = "",
  contains?: string,
): Promise<ConstraintSet[]> {
  const where = {
    AND: [{ id: { gt: afterId } }, { id: { contains, mode: "insensitive" as const } }],
  };
  return db.prisma.constraintSet.findMany({ where, orderBy: { id: "asc" }, take });
}

export function countSets(db: Database, contains?: string): Promise<number> {
  return db.prisma.constraintSet.count({ where: { id: { contains, mode: "insensitive" } } });
}

export function checkSet(id: string, input: SetInput, limits: Limits): Problem[] {
  const { description, rule, include, exclude } = input;
  const path = ["input", "description"];
  return [
    checkId(["id"], id, limits),
    checkText(path, description),
    checkSize(path, "Its length", description?.length ?? 0, limits, "textLength"),
    checkText(["input", "rule"], rule?.text),
    ...checkLists({ include, exclude }, limits).map((problem) => within("input", problem)),
  ].filter((problem) => problem !== undefined);
}

export function writeAs<Result extends object>(
  db: Database,
  author: Author,
  write: (catalog: AuthoredWrite) => Promise<Result>,
): Promise<Result & { catalogVersion: number }> {
  return writeCatalog(db, (catalog) => write({ ...catalog, author }));
}

export function upsertSet(
  db: Database,
  id: string,
  input: SetInput,
  expectedVersion?: number | null,
  author = commandLine,
): Promise<SetWriteResult> {
  const problems = checkSet(id, input, db.limits);
  return writeAs(db, author, async (write) =>
    problems.length > 0 ? { problems } : upsertSetIn(write, id, input, expectedVersion),
  );
}

/** `input` has passed checkSet. A problem with its rule is reported at `rulePath`. */
export async function upsertSetIn(
  write: AuthoredWrite,
  id: string,
  input: SetInput,
  expectedVersion?: number | null,
  rulePath = ["input", "rule"],
): Promise<Outcome> {
  const { description, rule, include, exclude, enforced } = input;
  const stored = await findSet(write, id);
  const conflict = checkVersion(`The set "${id}"`, expectedVersion, stored);
  if (conflict && !(stored && (await isRepeat(write, stored, input, expectedVersion ?? 0))))
    return { problems: [conflict] };
  const message = await checkUses(write.tx, id, rule?.uses ?? []);
  if (message) return { problems: [{ code: "INVALID_RULE", path: rulePath, message }] };
  const edits: ListEdit[] = [];
  if (include !== undefined) edits.push({ included: true, add: include ?? [], remove: "others" });
  if (exclude !== undefined) edits.push({ included: false, add: exclude ?? [], remove: "others" });
  const data = { id, uses: [], version: 0, createdIn: write.version };
  return revise(write, stored ?? (await write.tx.constraintSet.create({ data })), edits, {
    ...(description !== undefined && { description }),
    ...(rule !== undefined && { rule: rule?.text ?? null, uses: rule?.uses ?? [] }),
    ...(enforced != null && { enforced }),
  });
}

const blankSet: SetInput = { description: null, rule: null, include: [], exclude: [] };

/** A write that is repeated after its answer was lost meets its own result, which is no conflict. */
async function isRepeat(
  { tx, author }: AuthoredWrite,
  stored: ConstraintSet,
  input: SetInput,
  expectedVersion: number,
): Promise<boolean> {
  if (stored.version !== expectedVersion + 1) return false;
  // Or the answer would confirm a guess at a set that the author may not touch.
  author.checkSetAccess(stored.enforced || (await bearsOnAll(tx, stored.id)));
  const isNew = expectedVersion === 0;
  const given = omitBy(input, (value) => value === undefined);
  const { description, rule, include, exclude } = isNew ? { ...blankSet, ...given } : input;
  const [{ included, excluded }] = await readLists(tx, [{ setId: stored.id }]);
  const isSameList = (given: SetInput["include"], held: string[]): boolean =>
    given === undefined || isDeepStrictEqual(new Set(given), new Set(held));
  return (
    (description === undefined || description === stored.description) &&
    (rule === undefined || (rule?.text ?? null) === stored.rule) &&
    (input.enforced ?? (!isNew && stored.enforced)) === stored.enforced &&
    isSameList(include, included) &&
    isSameList(exclude, excluded)
  );
}

/** The earlier definition becomes the next version, so going back can itself be undone. */
export function revertSet(
  db: Database,
  id: string,
  version: number,
  expectedVersion?: number | null,
  author = commandLine,
  isHiddenRule: (text: string) => boolean = (): boolean => false,
): Promise<SetWriteResult> {
  return writeAs(db, author, async (write): Promise<Outcome> => {
    const stored = await findSet(write, id);
    if (!stored) return noSuchSet(id);
    const where = { setId_version: { setId: id, version } };
    const revision = await write.tx.setRevision.findUnique({ where });
    if (!revision) {
      const message = `The set "${id}" has versions 1 to ${stored.version}, and no version ${version}.`;
      return { problems: [notFound(["version"], message)] };
    }
    if (revision.rule !== null && revision.rule !== stored.rule && isHiddenRule(revision.rule))
      return { problems: [privateVersion(version)] };
    const [{ included: include, excluded: exclude }] = await readLists(write.tx, [revision]);
    const rule = revision.rule === null ? null : { text: revision.rule, uses: revision.uses };
    const input = { ...revision, rule, include, exclude };
    return upsertSetIn(write, id, input, expectedVersion, ["version"]);
  });
}

export function updateSetItems(
  db: Database,
  id: string,
  lists: Pick<SetInput, "include" | "exclude"> & { reset?: readonly string[] | null },
  author = commandLine,
): Promise<SetWriteResult> {
  const [include, exclude, reset] = [lists.include ?? [], lists.exclude ?? [], lists.reset ?? []];
  const problems = checkLists({ include, exclude, reset }, db.limits);
  return writeAs(db, author, async (write): Promise<Outcome> => {
    const stored = await findSet(write, id);
    if (!stored) return noSuchSet(id);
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

export function deleteSet(db: Database, id: string, author = commandLine): Promise<SetWriteResult> {
  return writeAs(db, author, async (write): Promise<Outcome> => {
    const set = await findSet(write, id);
    if (!set) return noSuchSet(id);
    author.checkSetAccess(await bearsOnAll(write.tx, id));
    const inUse = await checkUnused(write.tx, id);
    if (inUse) return { problems: [inUse] };
    await write.tx.constraintSet.delete({ where: { id } });
    write.log({ setIds: [id] });
    return { set, problems: [] };
  });
}

async function findSet({ tx }: CatalogWrite, id: string): Promise<ConstraintSet | null> {
  return isStorable(id) ? tx.constraintSet.findUnique({ where: { id } }) : null;
}

/** Takes the set's next version, unless the definition is the same as before. */
async function revise(
  write: AuthoredWrite,
  before: ConstraintSet,
  edits: ListEdit[],
  fields: Partial<Fields>,
): Promise<Outcome> {
  const after = { ...before, ...fields };
  const { author } = write;
  author.checkSetAccess(after.enforced || (await bearsOnAll(write.tx, before.id)));
  let changed = before.version === 0 || !isDeepStrictEqual(after, { ...before });
  for (const edit of edits) changed = (await editEntries(write, before.id, edit)) || changed;
  if (!changed) return { set: before, problems: [] };
  const { id, description, rule, uses, enforced } = after;
  const data = { description, rule, uses, enforced, version: before.version + 1 };
  const set = await write.tx.constraintSet.update({ where: { id }, data });
  await write.tx.setRevision.create({
    data: {
      ...data,
      setId: id,
      catalogVersion: write.version,
      author: author.name,
      authorKeyId: author.keyId,
    },
  });
  write.log({ setIds: [id] });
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

function noSuchSet(id: string): Outcome {
  const message = `There is no constraint set "${id}". List them with the constraintSets query.`;
  return { problems: [notFound(["id"], message)] };
}
