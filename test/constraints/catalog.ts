// The constraints of a catalog that is given in place, with no database.

import { Constraints } from "../../src/constraints/constraints.js";
import { numbersIn } from "../../src/engine/bitmap.js";
import { defaultLimits } from "../../src/limits.js";
import { typesHeld } from "../../src/store/catalog/attributes.js";

export function catalogOf(rows, { sets = [], clock } = {}) {
  const constraints = new Constraints(defaultLimits, clock);
  const items = rows.map(({ parentId = null, ...row }, number) => ({
    ...{ number, title: null, description: null, attributes: {}, deleted: false, blocked: false },
    createdAt: "2026-01-01T00:00:00+00:00",
    parentId,
    parentNumber: parentId && rows.findIndex(({ id }) => id === parentId),
    ...row,
  }));
  constraints.apply({
    version: 1,
    items,
    heldTypes: typesHeld(items),
    sets: sets.map((set) => ({ uses: [], enforced: false, isNew: true, entries: [], ...set })),
    deletedSetIds: [],
  });
  return (rule, bindings) => {
    const { items } = constraints.eligible(
      constraints.bind({ rule, ...bindings, isEnforced: false }),
    );
    return Array.from(numbersIn(items), (item) => rows[item].id);
  };
}
