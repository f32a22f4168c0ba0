// Which items a token's holder may know of: those inside its filter that are listed.

import type { Constraints } from "../constraints/constraints.js";
import type { Attributes } from "../store/inputs.js";
import type { Token } from "./scopes.js";

export type Visibility = (item: number) => boolean;

/** A variant must pass by itself, and an item by one of its variants. Enforced sets do not apply. */
export function visibilityOf(
  constraints: Constraints,
  { where = {} }: Token,
  user: Attributes | null | undefined,
): Visibility {
  const { exclude = [], ...filter } = where;
  const { items, offers } = constraints.selection(
    constraints.bind({ frames: [filter], user: user ?? undefined, isEnforced: false }),
  );
  const excluded = new Set(constraints.items.excludedBy(exclude));
  return (item) =>
    (items.has(item) || offers.has(item)) &&
    !constraints.items.unlisted.has(item) &&
    !excluded.has(constraints.items.rootOf(item));
}
