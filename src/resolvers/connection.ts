// Relay connections over lists that have a stable order. GraphQL calls a field that is a function
// only if the query asks for it, which is how rows, counts and cursors stay free until then.

import { type ZodType, z } from "zod";
import { InputError } from "../errors.js";
import { checkLimit, type Limits } from "../limits.js";
import { checkFirst } from "../lists/request.js";
import type { Database } from "../store/database/database.js";
import { isStorable } from "../store/validation.js";
import type { AnswerSize } from "./answer-size.js";
import type { Context } from "./context.js";

export interface PageArguments {
  first: number;
  after?: string | null;
}

type SearchArguments = PageArguments & { search?: string | null };

export interface PageInfo {
  hasNextPage: boolean;
  hasPreviousPage: boolean;
  startCursor(): string | null;
  endCursor(): string | null;
}

type PageField<Value> = (args: unknown, context: Context) => Promise<Value>;

export interface Connection<Node> {
  nodes: PageField<Node[]>;
  edges: PageField<{ node: Node; cursor: string }[]>;
  totalCount(): Promise<number> | number;
  pageInfo: PageField<PageInfo>;
}

interface List<Node, Key> {
  /** Tells this list's cursors from those of others. */
  name: string;
  key: ZodType<Key>;
  keyOf(node: Node): Key;
  read(take: number, after?: Key): Promise<Node[]> | Node[];
}

export const textKey = z.string().refine(isStorable);
export const numberKey = z.int32().nonnegative();

/** Escapes the wildcards in a search for IDs, since Prisma hands the text to LIKE as it is. */
function likeText(search: string | null | undefined, limits: Limits): string | undefined {
  if (!search) return undefined;
  checkLimit("The length of search", search.length, limits, "idLength");
  if (!isStorable(search)) throw new InputError("search has a character that no ID can have.");
  return search.replace(/[\\%_]/g, "\\$&");
}

/** The lists that come from memory, or whose rows come through a loader that counts them itself. */
const readAtOnce = new Set(["items", "search", "attributes", "events", "history", "audience"]);

export async function paginate<Node, Key>(
  page: PageArguments,
  limits: Limits,
  list: List<Node, Key> & { count(): Promise<number> | number },
): Promise<Connection<Node>> {
  let counting: Promise<number> | number | undefined;
  return { ...pageThrough(page, limits, list), totalCount: () => (counting ??= list.count()) };
}

/** The same for a list that has no count. */
export function pageThrough<Node, Key>(
  { first, after }: PageArguments,
  limits: Limits,
  list: List<Node, Key>,
): Omit<Connection<Node>, "totalCount"> {
  checkFirst(first, limits);
  const start = after == null ? undefined : readCursor(after, list);
  let reading: Promise<Node[]> | undefined;
  const cursorOf = (node: Node): string =>
    Buffer.from(JSON.stringify([list.name, list.keyOf(node)])).toString("base64url");
  const field =
    <Value>(make: (nodes: Node[], hasNextPage: boolean) => Value): PageField<Value> =>
    async (_, { answer }) => {
      reading ??= readRows(list, first + 1, start, answer);
      const rows = await reading;
      return make(rows.slice(0, first), rows.length > first);
    };
  return {
    nodes: field((nodes) => nodes),
    edges: field((nodes) => nodes.map((node) => ({ node, cursor: cursorOf(node) }))),
    pageInfo: field((nodes, hasNextPage) =>
      pageInfoOf(nodes.length, (index) => cursorOf(nodes[index]), hasNextPage, after),
    ),
  };
}

/** The resolver of a field that lists stored rows, with their IDs as cursors. */
export function storedList<Node extends { id: string }>(
  name: string,
  list: (db: Database, take: number, after?: string, search?: string) => Promise<Node[]>,
  count: (db: Database, search?: string) => Promise<number>,
): (parent: unknown, args: SearchArguments, context: Context) => Promise<Connection<Node>> {
  return (_, { search, ...page }, { db }) =>
    paginate(page, db.limits, {
      name,
      key: textKey,
      keyOf: ({ id }) => id,
      read: (take, after) => list(db, take, after, likeText(search, db.limits)),
      count: () => count(db, likeText(search, db.limits)),
    });
}

/** Enough for a page of the usual size. */
const rowsPerRead = 64;

/** A few at a time, so that a page of large rows is refused before most of it has been read. */
async function readRows<Node, Key>(
  list: List<Node, Key>,
  take: number,
  start: Key | undefined,
  answer: AnswerSize,
): Promise<Node[]> {
  if (readAtOnce.has(list.name)) return list.read(take, start);
  const rows: Node[] = [];
  for (let after = start; ; after = list.keyOf(rows[rows.length - 1])) {
    const wanted = Math.min(rowsPerRead, take - rows.length);
    const some = await answer.loadInTurn(async () => list.read(wanted, after));
    rows.push(...some);
    if (some.length < wanted || rows.length === take) return rows;
  }
}

export function pageInfoOf(
  length: number,
  cursorAt: (index: number) => string,
  hasNextPage: boolean,
  after: string | null | undefined,
): PageInfo {
  return {
    hasNextPage,
    hasPreviousPage: after != null,
    startCursor: () => (length > 0 ? cursorAt(0) : null),
    endCursor: () => (length > 0 ? cursorAt(length - 1) : null),
  };
}

function readCursor<Key>(cursor: string, list: { name: string; key: ZodType<Key> }): Key {
  try {
    const [name, key] = JSON.parse(Buffer.from(cursor, "base64url").toString());
    if (name === list.name) return list.key.parse(key);
  } catch {
    // Whatever is wrong with it, the fix is the same.
  }
  throw new InputError(
    "The cursor is damaged, or comes from another list. Leave out after to start again.",
  );
}
