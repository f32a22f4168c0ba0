// What a change to a constraint set would do, worked out without saving or caching it.

import { Bitmap } from "../engine/bitmap.js";
import type { Limits } from "../limits.js";
import type { Constraints } from "./constraints.js";
import type { LiveSet } from "./live-sets.js";
import { draftedSet, refuseCircle, type SetDraft } from "./set-drafts.js";

export interface SetPreview {
  before: Bitmap;
  after: Bitmap;
  /** The set, and all that use it. */
  affected: Set<string>;
  emptiedSets: string[];
  leavesNothing: boolean;
  rule?: string;
}

/** Of the sets that use the changed one. Each costs a pass over the catalog, for every preview. */
const mostUsersChecked = 100;

export function previewSet(
  constraints: Constraints,
  id: string,
  draft: SetDraft,
  nowMs: number,
  limits: Limits,
): SetPreview {
  const { sets, items } = constraints;
  const affected = sets.withUsers(id);
  const drafted = draftedSet(constraints, id, draft, limits);
  refuseCircle(drafted, affected);

  const today = sets.evaluation(nowMs);
  const changed = new Map<string, Bitmap>();
  const offersOfSet = (wanted: string): Bitmap =>
    affected.has(wanted) ? offersAfter(wanted) : today.offersOfSet(wanted);
  // This keeps its own stack, since recursion would overflow on a long chain of sets.
  function offersAfter(wanted: string): Bitmap {
    for (const stack = [wanted]; !changed.has(wanted); ) {
      const top = stack[stack.length - 1];
      const set = top === id ? drafted : (sets.byId.get(top) as LiveSet);
      const waiting = set.uses.find((used) => affected.has(used) && !changed.has(used));
      if (waiting !== undefined) stack.push(waiting);
      else
        changed.set(
          stack.pop() as string,
          sets.select(set, items.offers, { ...today, offersOfSet }).offers,
        );
    }
    return changed.get(wanted) as Bitmap;
  }

  const enforced = new Set(sets.enforcedIds);
  if (draft.enforced != null) enforced[draft.enforced ? "add" : "delete"](id);
  let allowed = items.offers;
  for (const each of enforced) allowed = allowed.new_intersection(offersOfSet(each));
  return {
    before: sets.byId.has(id) ? items.itemsOf(today.offersOfSet(id)) : new Bitmap(),
    after: items.itemsOf(offersAfter(id)),
    affected,
    rule: drafted.rule?.text,
    emptiedSets: [...affected]
      .slice(1, mostUsersChecked + 1)
      .filter((user) => offersAfter(user).isEmpty() && !today.offersOfSet(user).isEmpty()),
    leavesNothing: enforced.size > 0 && allowed.isEmpty(),
  };
}
