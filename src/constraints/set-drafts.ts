// Constraint sets as they would be if some changes were saved, for the one request that asks.

import { InputError } from "../errors.js";
import { checkLimit, type Limits } from "../limits.js";
import type { Constraints, SetsView } from "./constraints.js";
import { type LiveSet, LiveSets } from "./live-sets.js";
import { parseRule } from "./rules/parser.js";
import { Selections } from "./selections.js";

/** A change to a set. A field that is missing keeps its saved value. */
export interface SetDraft {
  rule?: string | null;
  include?: readonly string[] | null;
  exclude?: readonly string[] | null;
  enforced?: boolean | null;
  allowUnknownAttributes?: boolean;
}

export type SetDrafts = readonly { id: string; input: SetDraft }[];

/** Each is a pass over the catalog. */
const mostDrafts = 20;

/** It has a cache of its own, so that nothing of a draft reaches another request. */
export function viewWithDrafts(
  constraints: Constraints,
  drafts: SetDrafts,
  limits: Limits,
): SetsView {
  const comingSetIds = drafts.map(({ id }) => id);
  if (new Set(comingSetIds).size < drafts.length || drafts.length > mostDrafts)
    throw new InputError(`A draft may change up to ${mostDrafts} sets, and name each only once.`);
  const selections = new Selections(constraints.items, limits.bitmapCacheBytes);
  const sets = new LiveSets(constraints.items, constraints.attributes, selections, limits);
  for (const [id, set] of constraints.sets.byId) sets.byId.set(id, set);
  for (const id of constraints.sets.enforcedIds) sets.enforcedIds.add(id);
  for (const { id, input } of drafts) {
    sets.byId.set(id, draftedSet(constraints, id, input, limits, comingSetIds));
    if (input.enforced != null) sets.enforcedIds[input.enforced ? "add" : "delete"](id);
  }
  for (const id of comingSetIds) refuseCircle(sets.byId.get(id) as LiveSet, sets.withUsers(id));
  return { sets, selections, drafts };
}

/** `users` are the set itself and all that lead to it. */
export function refuseCircle({ id, uses }: LiveSet, users: Set<string>): void {
  const circle = uses.find((used) => users.has(used));
  if (circle !== undefined)
    throw new InputError(`The set "${id}" cannot use "${circle}", which leads back to it.`);
}

export function draftedSet(
  constraints: Constraints,
  id: string,
  { rule, include, exclude, allowUnknownAttributes = false }: SetDraft,
  limits: Limits,
  comingSetIds?: string[],
): LiveSet {
  for (const [name, list] of Object.entries({ include, exclude }))
    checkLimit(`The length of ${name}`, list?.length ?? 0, limits, "idsPerList");
  const saved = constraints.sets.byId.get(id);
  const lists = {
    id,
    included: include === undefined && saved ? saved.included : new Set(include),
    excluded: exclude === undefined && saved ? saved.excluded : new Set(exclude),
  };
  if (rule === undefined) return { ...lists, rule: saved?.rule, uses: saved?.uses ?? [] };
  if (rule === null) return { ...lists, uses: [] };
  const uses = constraints.checkSavedRule(rule, { allowUnknownAttributes, comingSetIds });
  return { ...lists, uses, rule: parseRule(rule, limits) };
}
