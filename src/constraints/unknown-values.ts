// Finds the texts that a rule compares with, and that no item has. Such a rule is valid, since the
// value may come later, but it is nearly always a slip.

import { didYouMean } from "../errors.js";
import type { Limits } from "../limits.js";
import { atomsOf, scalarOf } from "./cells.js";
import type { Constraints } from "./constraints.js";
import { parseSavedRule } from "./rules/parser.js";
import { comparisonsIn } from "./rules/privacy.js";

/** Each attribute takes a pass over the catalog. */
const [mostWarnings, mostAttributes, mostSuggested] = [10, 20, 20_000];

interface Wanted {
  /** The attribute and its key, as the first rule with them has it. */
  written: string;
  name: string;
  key?: string;
  values: Set<string>;
}

/** The rules must parse. */
export function warningsOfValues(
  constraints: Constraints,
  rules: string[],
  limits: Limits,
): string[] {
  const warnings: string[] = [];
  for (const wanted of textsIn(rules, limits).slice(0, mostAttributes)) {
    const room = mostWarnings - warnings.length;
    if (room === 0) break;
    const { missing, held } = lookUp(constraints, wanted);
    for (const value of missing.slice(0, room)) {
      const near = didYouMean(value, held).replace(/"(.*)"/s, (_, one) => quoted(one));
      warnings.push(`No item has ${wanted.written} = ${quoted(value)}.${near}`);
    }
  }
  return warnings;
}

function textsIn(rules: string[], limits: Limits): Wanted[] {
  const byColumn = new Map<string, Wanted>();
  for (const text of new Set(rules)) {
    const { condition } = parseSavedRule(text, limits);
    for (const { subject, operator, operand } of comparisonsIn(condition)) {
      if (subject.kind !== "attribute" || operator !== "=") continue;
      if (subject.key && subject.key.kind !== "literal") continue;
      const [name, key] = [subject.name, subject.key && String(subject.key.value)];
      const column = JSON.stringify([name, key]);
      const written = text.slice(subject.start, subject.end);
      const wanted = byColumn.get(column) ?? { written, name, key, values: new Set() };
      for (const one of operand.kind === "list" ? operand.elements : [operand])
        if (one.kind === "literal" && typeof one.value === "string") wanted.values.add(one.value);
      byColumn.set(column, wanted);
    }
  }
  return [...byColumn.values()].filter(({ values }) => values.size > 0);
}

/** `held` are some of the texts that items do have. */
function lookUp(
  { attributes, items }: Constraints,
  { name, key, values }: Wanted,
): { missing: string[]; held: Set<string> } {
  const held = new Set<string>();
  // Two spellings of a time may be the same time.
  if (attributes.byName.get(name)?.types.has("time") !== false) return { missing: [], held };
  if (name === "id")
    return { missing: [...values].filter((id) => items.numberOf(id) === undefined), held };
  const missing = new Set(values);
  attributes.column(name, key)?.select(items.offers, items.parents, (cell) => {
    for (const value of atomsOf(cell).map(scalarOf).map(String)) {
      missing.delete(value);
      if (held.size < mostSuggested) held.add(value);
    }
    return false;
  });
  return { missing: [...missing], held };
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
