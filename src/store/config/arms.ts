// What an arm makes of its placement, and which changes to a placement change its experiment.

import { isDeepStrictEqual } from "node:util";
import type { Arm, Boost, Definition, Layout } from "./placement-definition.js";

export type Share = Pick<Arm, "name" | "weight">;

/** Those that get users. */
export function openArms({ arms = [] }: Definition): Arm[] {
  return arms.filter(({ weight }) => weight > 0);
}

/** All but the filter, since an arm's filter holds beside the placement's and not in its place. */
export function layoutUnder(definition: Definition, arm: Layout = {}): Omit<Layout, "where"> {
  const { quotas, pins, boosts, caps }: Layout = { ...definition, ...arm };
  // Each of the two says what orders the list, so an arm that gives one replaces both.
  const { serves, orderBy } = arm.serves || arm.orderBy ? arm : definition;
  const options = { ...definition.options, ...arm.options };
  return { options, serves, orderBy, quotas, pins, boosts, caps };
}

/** The placement's own filter. An arm's variable that its own rule has no use for is meant for this one. */
export function filterUnder({ where }: Definition, arm: Layout = {}): Layout["where"] {
  const { rule = "", variables = {} } = arm.where ?? {};
  const named = new Set(rule.match(/(?<=\$)[\p{L}\p{N}_]+/gu));
  const meant = Object.entries(variables).filter(([name]) => !named.has(name));
  if (!where || meant.length === 0) return where;
  return { ...where, variables: { ...where.variables, ...Object.fromEntries(meant) } };
}

/** What a boost moves, in words. */
export function targetOf({ constraintSet, rule }: Pick<Boost, "constraintSet" | "rule">): string {
  return rule === undefined ? `the set "${constraintSet}"` : `the items with ${rule}`;
}

/** Each setting by its name, in one spelling, and missing where it is the default. */
export function settingsOf(definition: Definition, arm: Layout = {}): Map<string, unknown> {
  const { options = {}, serves, ...lists } = layoutUnder(definition, arm);
  const { constraintSets, rule, variables, exclude } = arm.where ?? {};
  const sorted = (ids: string[] = []): string[] => [...new Set(ids)].sort();
  const inherited = Object.entries(definition.where?.variables ?? {}).filter(([name]) =>
    rule?.includes(`$${name}`),
  );
  const all = {
    ...options,
    includeSeen: options.includeSeen || undefined,
    strategy: options.strategy === "AUTO" ? undefined : options.strategy,
    rescore: options.rescore === false ? false : undefined,
    serves: serves === "RECOMMENDATIONS" ? undefined : serves,
    ...lists,
    // Their factors multiply, in any order.
    boosts: lists.boosts?.toSorted((a, b) => (targetOf(a) < targetOf(b) ? -1 : 1)),
    constraintSets: sorted(constraintSets),
    rule: rule?.trim(),
    variables: { ...Object.fromEntries(inherited), ...variables },
    exclude: sorted(exclude),
  };
  const isGiven = (value: unknown): boolean =>
    value !== undefined && (typeof value !== "object" || Object.keys(value ?? {}).length > 0);
  return new Map(Object.entries(all).filter(([, value]) => isGiven(value)));
}

/**
 * True if both compare the same arms, with the same shares of the users, on the same differences.
 * A setting that all arms share may change: it reaches them at the same moment, and favors none.
 */
export function isSameExperiment(before: Definition, after: Definition): boolean {
  return isDeepStrictEqual(contrastOf(before), contrastOf(after));
}

function contrastOf(definition: Definition): Map<string, unknown> {
  const arms = openArms(definition);
  const total = arms.reduce((sum, { weight }) => sum + weight, 0);
  const settings = arms.map((arm) => settingsOf(definition, arm));
  const isShared = ([name, value]: [string, unknown]): boolean =>
    settings.every((other) => isDeepStrictEqual(other.get(name), value));
  return new Map(
    arms.map(({ name, weight }, at) => [
      name,
      [
        (weight / total).toPrecision(12),
        new Map([...settings[at]].filter((one) => !isShared(one))),
      ],
    ]),
  );
}
