// Relay connections over lists that have a stable order. GraphQL calls a field that is a function
// only if the query asks for it, which is how counts and cursors stay free until then.

import { type ZodType, z } from "zod";
import { isStorable } from "../catalog/validation.js";
import { InputError } from "../errors.js";
import { checkLimit, type Limits } from "../limits.js";
import { checkFirst } from "../recommend/request.js";

export interface PageArguments {
  first: number;
  after?: string | null;
}

export interface PageInfo {
  hasNextPage: boolean;
  hasPreviousPage: boolean;
  startCursor(): string | null;
  endCursor(): string | null;
}

export interface Connection<Node> {
  nodes: Node[];
  edges(): { node: Node; cursor: string }[];
  totalCount(): Promise<number> | number;
  pageInfo: PageInfo;
}

export interface List<Node, Key> {
  /** Tells this list's cursors from those of others. */
  name: string;
  key: ZodType<Key>;
  keyOf(node: Node): Key;
  read(take: number, after?: Key): Promise<Node[]> | Node[];
  count(): Promise<number> | number;
}

export const textKey = z.string().refine(isStorable);
export const numberKey = z.int32().nonnegative();

/** A search for IDs as Prisma's text filters must get it: they hand it to LIKE, wildcards and all. */
export function likeText(search: string | null | undefined, limits: Limits): string | undefined {
  if (!search) return undefined;
  checkLimit("The length of search", search.length, limits, "idLength");
  if (!isStorable(search)) throw new InputError("search has a character that no ID can have.");
  return search.replace(/[\\%_]/g, "\\$&");
}

export async function paginate<Node, Key>(
  { first, after }: PageArguments,
  limits: Limits,
  list: List<Node, Key>,
): Promise<Connection<Node>> {
  checkFirst(first, limits);
  const read = await list.read(first + 1, after == null ? undefined : readCursor(after, list));
  const nodes = read.slice(0, first);
  const cursorAt = (index: number): string =>
    Buffer.from(JSON.stringify([list.name, list.keyOf(nodes[index])])).toString("base64url");
  return {
    nodes,
    edges: () => nodes.map((node, index) => ({ node, cursor: cursorAt(index) })),
    totalCount: () => list.count(),
    pageInfo: pageInfoOf(nodes.length, cursorAt, read.length > first, after),
  };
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
