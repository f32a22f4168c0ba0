// Tells from a file's columns whether it holds items, events or users.

import { basename } from "node:path";
import { InputError } from "../errors.js";
import type { Kind } from "./fields.js";
import { openSource } from "./source.js";
import type { ImportOptions, Source } from "./steps.js";
import { orderLines } from "./systems/order-lines.js";
import { refuseWrongKind, WrongKind } from "./wrong-kind.js";

/** A file that is of no kind counts as items, whose import then says what it lacks. */
export async function findKind(path: string, options: ImportOptions): Promise<Kind> {
  const open = (kind: Kind): Promise<Source | undefined> =>
    openSource(kind, path, options).catch((error) =>
      error instanceof InputError ? undefined : Promise.reject(error),
    );
  const [events, items, users] = [await open("events"), await open("items"), await open("users")];
  try {
    if (events?.table.system) return "events";
    if (users?.table.system) return "users";
    if (items?.table.system)
      return events && items.table.system === orderLines.name ? "events" : "items";
    if (events && (events.holdsOrders || !items?.mapping.has("title"))) return "events";
    if (!items) return users ? "users" : "items";
    await refuseWrongKind("items", items);
    // Columns such as "id" and "country" would suit either.
    const isNamedForUsers = /user|customer|client|member/i.test(basename(options.name ?? path));
    return users && isNamedForUsers && !items.mapping.has("title") ? "users" : "items";
  } catch (error) {
    if (error instanceof WrongKind) return error.right;
    throw error;
  } finally {
    for (const source of [events, items, users]) await source?.close();
  }
}
