// What every resolver is given, and what a token's holder may know and speak for.

import { once } from "es-toolkit/function";
import type { Gate } from "../access/gate.js";
import type { Caller, Token } from "../access/scopes.js";
import { type Visibility, visibilityOf } from "../access/visibility.js";
import { AccessError } from "../errors.js";
import type { ServedPage } from "../lists/serve.js";
import type { Shop } from "../shop/shop.js";
import type { Item } from "../store/catalog/item-types.js";
import type { Database } from "../store/database/database.js";
import { type AnswerRoom, AnswerSize } from "./answer-size.js";
import { type Loaders, loadersOf } from "./loaders.js";

/** Tells the log, the metrics and the traces of one request. */
export interface RequestWatch {
  requestId: string;
  notePage(page: ServedPage, first: number): void;
  /** `outcome` is OK, or the code of the first error. */
  end(operation: string | undefined, outcome: string): void;
}

/** What all requests share. */
export interface Parts {
  db: Database;
  shop: Shop;
  gate: Gate;
  room: AnswerRoom;
}

export interface Context extends Parts {
  watch: RequestWatch;
  answer: AnswerSize;
  loaders: Loaders;
  /** Undefined only where no field is reached. */
  caller: Caller;
  /** Settles once the caller is known to be still good, and fails otherwise. Gives a token's user. */
  confirm(): ReturnType<Gate["confirm"]>;
  /** Which items the caller may know of. Missing if all. */
  visibility?(): Promise<Visibility>;
  /** For each distinctGroup, the items that its lists have taken so far. */
  groups: Map<string, Promise<number[]>>;
  /** Whether the client has gone. */
  isAbandoned(): boolean;
}

export function contextOf(
  parts: Parts,
  caller: Caller | undefined,
  watch: RequestWatch,
  isAbandoned: () => boolean,
): Context {
  const token = caller?.token;
  const confirm = once(() => parts.gate.confirm(caller));
  const visibility = async (): Promise<Visibility> => {
    const user = await confirm();
    return visibilityOf(parts.shop.constraints, token as Token, user?.attributes);
  };
  const answer = new AnswerSize(parts.room, parts.db.limits, caller);
  return {
    ...parts,
    watch,
    answer,
    loaders: loadersOf(parts.db, answer),
    caller: caller as Caller,
    confirm,
    visibility: token && once(visibility),
    groups: new Map(),
    isAbandoned,
  };
}

/** Null for an item that the caller may not know of. */
export async function ifVisible(
  { visibility }: Context,
  loading: Promise<Item | null | undefined>,
): Promise<Item | null> {
  const [item, isVisible] = await Promise.all([loading, visibility?.()]);
  return item && (isVisible?.(item.number) ?? true) ? item : null;
}

/** A token speaks for its own user, whether the request names them, the account that they were merged into, or nobody. */
export async function userNamedBy(
  { caller: { token }, confirm }: Context,
  given: string | null | undefined,
): Promise<string | undefined> {
  if (!token) return given ?? undefined;
  if (given != null && given !== token.userId && given !== (await confirm())?.userId)
    throw new AccessError("FORBIDDEN", "The token is for another user.");
  return given ?? token.userId;
}
