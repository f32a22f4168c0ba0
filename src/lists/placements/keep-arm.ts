// Turns a placement and one of its arms into a placement with no arms that serves the same lists.

import { isDeepStrictEqual } from "node:util";
import { parseSavedRule } from "../../constraints/rules/parser.js";
import type { Limits } from "../../limits.js";
import { filterUnder, layoutUnder } from "../../store/config/arms.js";
import type { Arm, Definition, Layout } from "../../store/config/placement-definition.js";

type Filter = NonNullable<Layout["where"]>;

export function definitionKeeping(definition: Definition, arm: Arm, limits: Limits): Definition {
  const [{ description }, where] = [definition, filterUnder(definition, arm)];
  const parts = {
    description,
    where: where && arm.where ? bothFilters(where, arm.where, limits) : (where ?? arm.where),
    ...layoutUnder(definition, arm),
  };
  const isEmpty = (part: unknown): boolean =>
    typeof part === "object" && Object.keys(part ?? {}).length === 0;
  return Object.fromEntries(Object.entries(parts).filter(([, part]) => !isEmpty(part)));
}

function bothFilters(own: Filter, given: Filter, limits: Limits): Filter {
  const arm = withOwnNames(given, own, limits);
  const union = (a?: string[], b?: string[]): string[] | undefined =>
    a && b ? [...new Set([...a, ...b])] : (a ?? b);
  return {
    constraintSets: union(own.constraintSets, arm.constraintSets),
    rule: own.rule && arm.rule ? `(${own.rule}) AND (${arm.rule})` : (own.rule ?? arm.rule),
    variables: own.variables || arm.variables ? { ...arm.variables, ...own.variables } : undefined,
    exclude: union(own.exclude, arm.exclude),
  };
}

/** Where both filters fix a variable, each rule had its own value, so the arm's gets another name. */
function withOwnNames(arm: Filter, other: Filter, limits: Limits): Filter {
  if (arm.rule === undefined) return arm;
  const { variables: theirs = {} } = other;
  const variables = { ...arm.variables };
  const isTaken = (name: string): boolean =>
    Object.hasOwn({ ...theirs, ...arm.variables }, name) ||
    `${arm.rule} ${other.rule}`.includes(`$${name}`);
  let rule = arm.rule;
  const { references } = parseSavedRule(rule, limits);
  for (const reference of references.toSorted((a, b) => b.start - a.start)) {
    if (reference.kind !== "variable") continue;
    const { name, start, end } = reference;
    const isInBoth = Object.hasOwn(variables, name) && Object.hasOwn(theirs, name);
    if (!isInBoth || isDeepStrictEqual(variables[name], theirs[name])) continue;
    let number = 2;
    while (isTaken(`${name}_${number}`)) number++;
    variables[`${name}_${number}`] = variables[name];
    rule = `${rule.slice(0, start)}$${name}_${number}${rule.slice(end)}`;
  }
  return { ...arm, rule, variables: arm.variables && variables };
}
