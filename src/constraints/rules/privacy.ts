// Finds the parts of a rule that could tell a caller what they may not read. Which items pass a
// rule shows whether its comparisons hold, so whoever chooses one side of them learns the other.

import type { Comparison, Condition, Name, Operand } from "./syntax.js";

/** What the caller may not learn through a rule. */
export interface Guard {
  privateNames: ReadonlySet<string>;
  mayReadUser: boolean;
  /** True for a token's holder, who may match items with their user: see `userMatchesIn`. */
  mayMatchUser?: boolean;
  /** Set if others wrote the rule. It may not compare a secret with these, the caller's variables. */
  callersVariables?: ReadonlySet<string>;
  /** The variables that a key without READ fixed in the caller's token. */
  issuersVariables?: ReadonlySet<string>;
}

type Variable = Extract<Operand, { kind: "variable" }>;

export function needsRead(name: string): string {
  return `Only a key with the scope READ may name "${name}".`;
}

/** The private attributes of the item, the anchor or the user that a rule names, in its order. */
export function privateNamesIn(condition: Condition, privateNames: ReadonlySet<string>): Name[] {
  return leavesOf(condition)
    .flatMap(operandsOf)
    .flatMap(namesIn)
    .filter(({ name }) => privateNames.has(name));
}

export function variablesComparedWith(
  condition: Condition,
  isSecret: (name: Name) => boolean,
): Variable[] {
  return comparisonsIn(condition).flatMap(({ subject, operand }) => {
    const sides = [subject, operand].flatMap(elementsOf);
    const variables = sides.filter((side) => side.kind === "variable");
    return sides.some((side) => isName(side) && isSecret(side)) ? variables : [];
  });
}

/** What shoppers say of themselves, so that it is no secret from them. */
const ownChoices = new Set(["size", "budget"]);

/**
 * The `$user.` names that a token's holder may use: their own choices, one that stands against an
 * item's attribute of the same name, and a key, as in `stock[$user.market]`. Any wider rule would
 * let `in_stock = $user.is_banned` or `price < $user.risk` through.
 */
export function userMatchesIn(condition: Condition): Set<Operand> {
  const matches = new Set<Operand>();
  for (const operand of leavesOf(condition).flatMap(operandsOf)) {
    if (operand.kind === "user" && ownChoices.has(operand.name)) matches.add(operand);
    if (operand.kind === "attribute" && operand.key) matches.add(operand.key);
  }
  for (const { subject, operator, operand } of comparisonsIn(condition)) {
    const [attribute, other] =
      subject.kind === "attribute" ? [subject, operand] : [operand, subject];
    if (attribute.kind !== "attribute") continue;
    for (const side of elementsOf(other)) {
      if (side.kind === "user" && operator === "=" && side.name === attribute.name)
        matches.add(side);
    }
  }
  return matches;
}

function leavesOf(condition: Condition): Condition[] {
  if ("parts" in condition) return condition.parts.flatMap(leavesOf);
  return condition.kind === "not" ? leavesOf(condition.part) : [condition];
}

export function comparisonsIn(condition: Condition): (Comparison & { subject: Operand })[] {
  return leavesOf(condition).flatMap((leaf) =>
    leaf.kind === "compare"
      ? leaf.comparisons.map((one) => ({ ...one, subject: leaf.subject }))
      : [],
  );
}

function operandsOf(leaf: Condition): Operand[] {
  if (leaf.kind === "compare")
    return [leaf.subject, ...leaf.comparisons.map(({ operand }) => operand)].flatMap(elementsOf);
  if (leaf.kind === "null") return [leaf.subject];
  return leaf.kind === "set" ? [leaf.id] : [];
}

function elementsOf(operand: Operand): Operand[] {
  return operand.kind === "list" ? operand.elements : [operand];
}

function isName(operand: Operand): operand is Name {
  return "name" in operand && operand.kind !== "variable";
}

/** The operand if it is a name, and the names in its key. */
function namesIn(operand: Operand): Name[] {
  if (!isName(operand)) return [];
  return operand.key ? [operand, ...namesIn(operand.key)] : [operand];
}
