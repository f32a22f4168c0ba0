// Finds the mistakes in a placement's definition, and the sets and models that it names.

import type { Constraints } from "../../constraints/constraints.js";
import { needsRead } from "../../constraints/rules/privacy.js";
import { RuleError } from "../../constraints/rules/rule-error.js";
import { didYouMean, InputError } from "../../errors.js";
import type { Limits } from "../../limits.js";
import {
  type Definition,
  definitionShape,
  type Layout,
  type Window,
  withoutNulls,
} from "../../store/config/placement-definition.js";
import type { Use } from "../../store/config/placements.js";
import type { Problem } from "../../store/inputs.js";
import { invalid } from "../../store/validation.js";
import { listOptionsOf } from "../request.js";
import { addedPrivateUses, layoutsOf } from "./private-parts.js";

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
  /** The definition that it replaces. The names in its rules and caps have passed already. */
  stored?: Definition;
  /** The attributes that the author may not read. */
  hidden?: ReadonlySet<string>;
}

export function checkDefinition(given: unknown, surroundings: Surroundings): Checked {
  const { data, error } = definitionShape.safeParse(withoutNulls(given));
  if (error) {
    return {
      definition: {},
      uses: [],
      problems: error.issues.map(({ path, message }) =>
        invalid(path as Problem["path"], `${message}.`),
      ),
    };
  }
  // As it will come back from the database, so that an unchanged one compares equal.
  const checked: Checked = { definition: JSON.parse(JSON.stringify(data)), uses: [], problems: [] };
  checkLayout(data, [], checked, surroundings);
  const { arms = [] } = data;
  arms.forEach((arm, at) => {
    checkLayout(arm, ["arms", at], checked, surroundings);
    if (arms.findIndex(({ name }) => name === arm.name) < at)
      checked.problems.push(
        invalid(
          ["arms", at, "name"],
          `Two arms are named "${arm.name}". Give each a name of its own.`,
        ),
      );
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

function checkLayout(
  layout: Layout,
  base: Problem["path"],
  { uses, problems }: Checked,
  surroundings: Surroundings,
): void {
  const { constraints, limits, allowUnknownAttributes = false, comingSetIds } = surroundings;
  const { where = {}, options = {}, quotas = [], pins = [], boosts = [], caps = [] } = layout;
  const { stored = {}, hidden = new Set<string>() } = surroundings;
  const use = (kind: Use["kind"], id: string, ...path: Problem["path"]): void =>
    void uses.push({ kind, id, path: [...base, ...path] });
  const refuse = (message: string, ...path: Problem["path"]): void =>
    void problems.push(invalid([...base, ...path], message));
  const attempt = (check: () => unknown, ...path: Problem["path"]): void => {
    try {
      check();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.push({
        code: error instanceof RuleError ? "INVALID_RULE" : "INVALID",
        path: [...base, ...path],
        message: error.message,
      });
    }
  };

  for (const [at, id] of (where.constraintSets ?? []).entries())
    use("set", id, "where", "constraintSets", at);
  attempt(
    () => {
      if (where.rule === undefined) return;
      const isKept = layoutsOf(stored).some((before) => before.where?.rule === where.rule);
      const guard = {
        privateNames: hidden,
        mayReadUser: true,
        callersVariables: isKept ? new Set<string>() : undefined,
      };
      const named = constraints.checkAhead(where.rule, where.variables, {
        allowUnknownAttributes: allowUnknownAttributes || isKept,
        comingSetIds,
        guard: hidden.size > 0 ? guard : undefined,
      });
      for (const id of named) use("set", id, "where", "rule");
    },
    "where",
    "rule",
  );
  if (options.model) use("model", options.model, "options", "model");
  attempt(() => listOptionsOf({ options }, 0, limits), "options");

  for (const [name, list] of Object.entries({ quotas, pins, boosts })) {
    list.forEach((entry, at) => {
      if ("constraintSet" in entry) use("set", entry.constraintSet, name, at, "constraintSet");
      if (entry.from && entry.until && entry.until <= entry.from)
        refuse("The window ends before it starts.", name, at, "until");
    });
  }
  // The sum is at its highest at the start of some window.
  const sharesAt = ({ from = "" }: Window): number =>
    quotas
      .filter((quota) => (quota.from ?? "") <= from && from < (quota.until ?? "~"))
      .reduce((sum, { count, every }) => sum + count / every, 0);
  const most = Math.max(0, ...quotas.map(sharesAt));
  if (most > 1 + 1e-9)
    refuse(
      `The quotas add up to ${Math.ceil(100 * most - 1e-6)}% of the page. Lower a count.`,
      "quotas",
    );
  pins.forEach((pin, at) => {
    if (pin.position > limits.feedDepth)
      refuse(`A feed ends at position ${limits.feedDepth}.`, "pins", at, "position");
    const overlaps = (other: Window): boolean =>
      (pin.from ?? "") < (other.until ?? "~") && (other.from ?? "") < (pin.until ?? "~");
    if (pins.slice(0, at).some((other) => other.position === pin.position && overlaps(other)))
      refuse(
        `Two pins have position ${pin.position} at the same time. Move one.`,
        "pins",
        at,
        "position",
      );
  });
  const keptCaps = layoutsOf(stored).flatMap((before) => before.caps ?? []);
  const known = [...constraints.attributes.byName.keys()].filter((name) => !hidden.has(name));
  caps.forEach(({ attribute }, at) => {
    if (known.includes(attribute) || keptCaps.some((cap) => cap.attribute === attribute)) return;
    const path = ["caps", at, "attribute"];
    if (!allowUnknownAttributes)
      refuse(
        `No item has had an attribute "${attribute}".${didYouMean(attribute, known)}`,
        ...path,
      );
    else if (hidden.has(attribute)) refuse(needsRead(attribute), ...path);
  });
}
