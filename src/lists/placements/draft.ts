// A placement as it would be if a change were saved: for a list that tries it, and for what the
// change would do to its experiment.

import { isDeepStrictEqual } from "node:util";
import { InputError } from "../../errors.js";
import type { Shop } from "../../shop/shop.js";
import { isSameExperiment, openArms, settingsOf } from "../../store/config/arms.js";
import { isExperiment } from "../../store/config/phases.js";
import type { Boost, Definition } from "../../store/config/placement-definition.js";
import type { Draft } from "../request.js";
import { checkDefinition } from "./check.js";

/** Throws if it could not be saved. With no `id`, the draft is a placement of its own. */
export function draftedDefinition(
  { config, constraints, db }: Shop,
  id: string | null | undefined,
  { placement, constraintSets }: Draft,
): Definition {
  const { allowUnknownAttributes, ...input } = placement ?? {};
  const stored = id == null ? undefined : config.placements.get(id)?.definition;
  const comingSetIds = constraintSets?.map((set) => set.id);
  const { definition, problems } = checkDefinition(
    { ...stored, ...input },
    { constraints, limits: db.limits, stored, comingSetIds, allowUnknownAttributes },
  );
  if (problems.length === 0) return definition;
  const [{ path, message }] = problems;
  throw new InputError(`At ${["draft.placement", ...path].join(".")}: ${message}`);
}

export function endsExperiment(before: Definition | undefined, after: Definition): boolean {
  return (
    before !== undefined &&
    isExperiment({ arms: openArms(before) }) &&
    !isSameExperiment(before, after)
  );
}

const settingNames: Record<string, string> = {
  serves: "what it serves",
  orderBy: "its order",
  model: "its model",
  market: "its market",
};

/** What staff should know of a change, in their words. */
export function warningsAbout(before: Definition | undefined, after: Definition): string[] {
  const warnings = [];
  const arms = openArms(after);
  if (endsExperiment(before, after)) {
    warnings.push(
      `This change ends the running experiment${isExperiment({ arms }) ? ", and a new one starts with no results" : ""}. The results so far stay readable.`,
    );
  }
  const layouts = arms.length > 0 ? arms : [{}];
  if (layouts.every((arm) => settingsOf(after, arm).get("serves") === "NOTHING"))
    warnings.push("Everyone is held out, so nobody gets a list from this placement.");
  const [was, is] = [settingsOf(before ?? {}), settingsOf(after)];
  for (const name of new Set([...was.keys(), ...is.keys()])) {
    if (isDeepStrictEqual(was.get(name), is.get(name))) continue;
    const overriding = arms.filter(
      (arm) =>
        before?.arms?.some((old) => old.name === arm.name) &&
        !isDeepStrictEqual(settingsOf(after, arm).get(name), is.get(name)),
    );
    if (overriding.length === 0) continue;
    const names = new Intl.ListFormat("en").format(overriding.map((arm) => `"${arm.name}"`));
    const whom = overriding.length === arms.length ? "reaches nobody" : "does not reach everyone";
    const who =
      overriding.length === 1 ? `the arm ${names} has its` : `the arms ${names} have their`;
    warnings.push(
      `The change to ${settingNames[name] ?? `its ${name}`} ${whom}, since ${who} own.`,
    );
  }
  return warnings;
}

/** The placements whose running experiment has one of these sets in some arms, and not in the same way in all. */
export function experimentsOver({ config, constraints }: Shop, setIds: Set<string>): string[] {
  const namesOne = ({ constraintSet = "", rule }: Pick<Boost, "constraintSet" | "rule">): boolean =>
    (rule ? constraints.setsNamedBy(rule, {}) : [constraintSet]).some((id) => setIds.has(id));
  const isTouched = (definition: Definition): boolean => {
    const uses = openArms(definition).map((arm) => {
      const { constraintSets = [], rule, variables } = arm.where ?? {};
      const fixed = { ...definition.where?.variables, ...variables };
      const { quotas, boosts } = { ...definition, ...arm };
      const named = [...constraintSets, ...(rule ? constraints.setsNamedBy(rule, fixed) : [])];
      return [
        named.filter((id) => setIds.has(id)).sort(),
        quotas?.filter(namesOne) ?? [],
        boosts?.filter(namesOne) ?? [],
      ];
    });
    return uses.some((one) => !isDeepStrictEqual(one, uses[0]));
  };
  return [...config.placements.values()]
    .flatMap(({ id, definition }) => (isTouched(definition) ? id : []))
    .sort();
}
