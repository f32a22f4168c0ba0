// Finds the mistakes in a placement's definition, and the sets and models that it names.

import type { Attribute } from "../../constraints/attribute-table.js";
import type { Constraints } from "../../constraints/constraints.js";
import { needsRead } from "../../constraints/rules/privacy.js";
import { didYouMean } from "../../errors.js";
import type { Limits } from "../../limits.js";
import {
  type Definition,
  definitionShape,
  type Layout,
  type Ordering,
  type Window,
  withoutNulls,
} from "../../store/config/placement-definition.js";
import type { Use } from "../../store/config/placements.js";
import type { Problem } from "../../store/inputs.js";
import { invalid } from "../../store/validation.js";
import { listOptionsOf } from "../request.js";
import { addedPrivateUses, layoutsOf, orderKeyOf, rulesOf } from "./private-parts.js";
import { plainWords, problemIn, problemsOfShape } from "./problems.js";

export interface Checked {
  definition: Definition;
  uses: Use[];
  problems: Problem[];
}

export interface Surroundings {
  constraints: Constraints;
  limits: Limits;
  allowUnknownAttributes?: boolean;
  /** Those that are saved together with it. */
  comingSetIds?: string[];
  /** The definition that it replaces. The names in its rules, caps and orders have passed already. */
  stored?: Definition;
  /** The attributes that the author may not read. */
  hidden?: ReadonlySet<string>;
}

export function checkDefinition(given: unknown, surroundings: Surroundings): Checked {
  const { data, error } = definitionShape.safeParse(withoutNulls(given), plainWords);
  if (error) return { definition: {}, uses: [], problems: problemsOfShape(error) };
  // As it will come back from the database, so that an unchanged one compares equal.
  const checked: Checked = { definition: JSON.parse(JSON.stringify(data)), uses: [], problems: [] };
  checkLayout(data, [], checked, surroundings);
  const { arms = [] } = data;
  arms.forEach((arm, at) => {
    checkLayout(arm, ["arms", at], checked, surroundings);
    if (arms.findIndex(({ name }) => name === arm.name) < at) {
      const message = `Two arms are named "${arm.name}". Give each a name of its own.`;
      checked.problems.push(invalid(["arms", at, "name"], message));
    }
  });
  if (arms.length > 0 && arms.every(({ weight }) => weight === 0))
    checked.problems.push(
      invalid(["arms"], "The arms' weights add up to nothing. Give at least one a weight above 0."),
    );
  if (checked.problems.length === 0) checked.problems = checkVariables(data, surroundings);
  return checked;
}

/** Choosing the value that a saved rule compares with a private attribute is as good as writing the rule. */
function checkVariables(
  definition: Definition,
  { stored = {}, hidden = new Set(), limits }: Surroundings,
): Problem[] {
  return addedPrivateUses(definition, stored, { hidden, limits }).flatMap(({ variable }) =>
    variable
      ? invalid(variable.path, `Only a key with the scope READ may give $${variable.name}.`)
      : [],
  );
}

/** Throws if the rule has a mistake, and otherwise gives the sets that it names. A plain one may have no $ names. */
function checkRule(
  { rule, variables }: NonNullable<Layout["where"]>,
  surroundings: Surroundings,
  whole: Definition,
  isPlain = false,
): string[] {
  if (rule === undefined) return [];
  const { constraints, allowUnknownAttributes, comingSetIds } = surroundings;
  const { stored = {}, hidden = new Set<string>() } = surroundings;
  const isKept = rulesOf(stored).includes(rule);
  const callersVariables = isKept ? new Set<string>() : undefined;
  const guard = { privateNames: hidden, mayReadUser: true, callersVariables };
  const options = {
    allowUnknownAttributes: allowUnknownAttributes || isKept,
    comingSetIds,
    guard: hidden.size > 0 ? guard : undefined,
  };
  if (isPlain) return constraints.checkSavedRule(rule, options, "A boost's rule");
  const fixedNames = layoutsOf(whole).flatMap(({ where }) => Object.keys(where?.variables ?? {}));
  return constraints.checkAhead(rule, variables, options, fixedNames);
}

function checkLayout(
  layout: Layout,
  base: Problem["path"],
  { definition, uses, problems }: Checked,
  surroundings: Surroundings,
): void {
  const { constraints, limits, allowUnknownAttributes } = surroundings;
  const { where = {}, options = {}, quotas = [], pins = [], boosts = [], caps = [] } = layout;
  const { stored = {}, hidden = new Set<string>() } = surroundings;
  const use = (kind: Use["kind"], id: string, ...path: Problem["path"]): void =>
    void uses.push({ kind, id, path: [...base, ...path] });
  const refuse = (path: Problem["path"], message: string): void =>
    void problems.push(invalid([...base, ...path], message));
  const attempt = (path: Problem["path"], check: () => unknown): void => {
    const problem = problemIn([...base, ...path], check);
    if (problem) problems.push(problem);
  };

  for (const [at, id] of (where.constraintSets ?? []).entries())
    use("set", id, "where", "constraintSets", at);
  attempt(["where", "rule"], () => {
    for (const id of checkRule(where, surroundings, definition)) use("set", id, "where", "rule");
  });
  if (options.model) use("model", options.model, "options", "model");
  attempt(["options"], () => listOptionsOf({ options }, 0, limits));

  for (const [name, list] of Object.entries({ quotas, pins, boosts })) {
    list.forEach((entry, at) => {
      if ("constraintSet" in entry && entry.constraintSet)
        use("set", entry.constraintSet, name, at, "constraintSet");
      if (entry.from && entry.until && entry.until <= entry.from)
        refuse([name, at, "until"], "The window ends before it starts.");
    });
  }
  for (const [at, { rule }] of boosts.entries()) {
    attempt(["boosts", at, "rule"], () => {
      for (const id of checkRule({ rule }, surroundings, definition, true))
        use("set", id, "boosts", at, "rule");
    });
  }
  // The sum is at its highest at the start of some window.
  const sharesAt = ({ from = "" }: Window): number =>
    quotas
      .filter((quota) => (quota.from ?? "") <= from && from < (quota.until ?? "~"))
      .reduce((sum, { count, every }) => sum + count / every, 0);
  const most = Math.max(0, ...quotas.map(sharesAt));
  const percent = Math.ceil(100 * most - 1e-6);
  if (most > 1 + 1e-9)
    refuse(["quotas"], `The quotas add up to ${percent}% of the page. Lower a count.`);
  pins.forEach((pin, at) => {
    const path = ["pins", at, "position"];
    if (pin.position > limits.feedDepth)
      refuse(path, `A feed ends at position ${limits.feedDepth}.`);
    const overlaps = (other: Window): boolean =>
      (pin.from ?? "") < (other.until ?? "~") && (other.from ?? "") < (pin.until ?? "~");
    if (pins.slice(0, at).some((other) => other.position === pin.position && overlaps(other)))
      refuse(path, `Two pins have position ${pin.position} at the same time. Move one.`);
  });
  const keptCaps = layoutsOf(stored).flatMap((before) => before.caps ?? []);
  const known = [...constraints.attributes.byName.keys()].filter((name) => !hidden.has(name));
  const checkName = (attribute: string, ...path: Problem["path"]): void => {
    if (known.includes(attribute)) return;
    if (!allowUnknownAttributes)
      refuse(path, `No item has had an attribute "${attribute}".${didYouMean(attribute, known)}`);
    else if (hidden.has(attribute)) refuse(path, needsRead(attribute));
  };
  caps.forEach(({ attribute }, at) => {
    if (!keptCaps.some((cap) => cap.attribute === attribute))
      checkName(attribute, "caps", at, "attribute");
  });

  const { orderBy, serves = "RECOMMENDATIONS" } = layout;
  if (orderBy && serves !== "RECOMMENDATIONS")
    refuse(
      ["orderBy"],
      "A list cannot both be in an attribute's order and serve something else. Remove one of the two.",
    );
  const keptOrders = layoutsOf(stored).flatMap((before) => before.orderBy ?? []);
  if (!orderBy || keptOrders.map(orderKeyOf).includes(orderKeyOf(orderBy))) return;
  checkName(orderBy.attribute, "orderBy", "attribute");
  if (!known.includes(orderBy.attribute) || allowUnknownAttributes) return;
  const misfit = misfitOfKey(orderBy, constraints.attributes.byName.get(orderBy.attribute));
  if (misfit) refuse(["orderBy", "key"], misfit);
}

/** An order that no item has a value for would quietly be one by popularity. */
function misfitOfKey({ attribute, key }: Ordering, held?: Attribute): string | undefined {
  const keys = [...(held?.keyColumns.keys() ?? [])];
  if (key === undefined) {
    return keys.length > 0 && held?.types.size === 0
      ? `"${attribute}" has a value for each of its keys. Give one as key, such as "${keys[0]}".`
      : undefined;
  }
  if (keys.includes(key)) return undefined;
  return `No item has the key "${key}" in "${attribute}".${didYouMean(key, keys)}`;
}
