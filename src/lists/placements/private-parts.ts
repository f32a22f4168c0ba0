// The parts of a placement that use a private attribute. A key without READ may leave them as they
// are or remove them, but may neither read them nor add one.

import { parseSavedRule } from "../../constraints/rules/parser.js";
import { privateNamesIn, variablesComparedWith } from "../../constraints/rules/privacy.js";
import type { Limits } from "../../limits.js";
import type { Definition, Layout, Ordering } from "../../store/config/placement-definition.js";
import type { Problem } from "../../store/inputs.js";

export interface Secrets {
  /** The attributes that the caller may not read. */
  hidden: ReadonlySet<string>;
  limits: Limits;
}

export interface PrivateUse {
  /** The same for two uses that tell the same about the attribute. */
  key: string;
  /** For a fixed variable that a rule compares with the attribute. */
  variable?: { name: string; path: Problem["path"] };
}

export function layoutsOf(definition: Definition): Layout[] {
  return [definition, ...(definition.arms ?? [])];
}

/** Those of its filters and its boosts. */
export function rulesOf(definition: Definition): string[] {
  return layoutsOf(definition)
    .flatMap(({ where, boosts = [] }) => [where, ...boosts])
    .flatMap((part) => part?.rule ?? []);
}

/** The same for two orderings that give the same order. */
export function orderKeyOf({ attribute, key, direction }: Ordering): string {
  return JSON.stringify(["order", attribute, key, direction]);
}

/** The uses that `definition` has and `stored` has not. All their rules must parse. */
export function addedPrivateUses(
  definition: Definition,
  stored: Definition,
  secrets: Secrets,
): PrivateUse[] {
  if (secrets.hidden.size === 0) return [];
  const known = new Set(privateUses(stored, secrets).map(({ key }) => key));
  return privateUses(definition, secrets).filter(({ key }) => !known.has(key) && known.add(key));
}

/** Variables go with a hidden rule, also those of other arms, since a placement and its arms share them. */
export function withoutPrivateParts(definition: Definition, secrets: Secrets): Definition {
  if (secrets.hidden.size === 0) return definition;
  const hasHiddenRule = layoutsOf(definition).some(({ where }) => isHidden(where?.rule, secrets));
  const shown = <Part extends Layout>({ where, orderBy, caps, boosts, ...rest }: Part): Part =>
    ({
      ...rest,
      where: where && {
        ...where,
        rule: isHidden(where.rule, secrets) ? undefined : where.rule,
        variables: hasHiddenRule ? undefined : where.variables,
      },
      orderBy: orderBy && secrets.hidden.has(orderBy.attribute) ? undefined : orderBy,
      boosts: boosts?.filter(({ rule }) => !isHidden(rule, secrets)),
      caps: caps?.filter(({ attribute }) => !secrets.hidden.has(attribute)),
    }) as Part;
  return { ...shown(definition), arms: definition.arms?.map(shown) };
}

function isHidden(rule: string | undefined, { hidden, limits }: Secrets): boolean {
  if (rule === undefined) return false;
  return privateNamesIn(parseSavedRule(rule, limits).condition, hidden).length > 0;
}

function privateUses(definition: Definition, secrets: Secrets): PrivateUse[] {
  const uses: PrivateUse[] = [];
  for (const { where, orderBy, caps = [], boosts = [] } of layoutsOf(definition)) {
    if (isHidden(where?.rule, secrets)) uses.push({ key: `rule ${where?.rule}` });
    for (const { rule } of boosts) if (isHidden(rule, secrets)) uses.push({ key: `boost ${rule}` });
    if (orderBy && secrets.hidden.has(orderBy.attribute)) uses.push({ key: orderKeyOf(orderBy) });
    for (const { attribute } of caps)
      if (secrets.hidden.has(attribute)) uses.push({ key: `cap ${attribute}` });
  }
  const own: Frame = { where: definition.where, path: ["where"] };
  const arms = (definition.arms ?? []).map(
    ({ where }, at): Frame => ({ where, path: ["arms", at, "where"] }),
  );
  return [
    ...uses,
    ...comparedValues([own], secrets),
    ...arms.flatMap((arm) => [
      ...comparedValues([own, arm], secrets),
      ...comparedValues([arm, own], secrets),
    ]),
  ];
}

type Frame = Pick<Layout, "where"> & { path: Problem["path"] };

/** Of the first frame's rule. A variable has its value from the first frame that fixes it. */
function comparedValues(frames: Frame[], { hidden, limits }: Secrets): PrivateUse[] {
  const text = frames[0].where?.rule;
  if (text === undefined) return [];
  const { condition } = parseSavedRule(text, limits);
  return variablesComparedWith(condition, ({ name }) => hidden.has(name)).flatMap(({ name }) => {
    const frame = frames.find(({ where }) => Object.hasOwn(where?.variables ?? {}, name));
    if (!frame) return [];
    const key = JSON.stringify([text, name, frame.where?.variables?.[name]]);
    return { key, variable: { name, path: [...frame.path, "variables", name] } };
  });
}
