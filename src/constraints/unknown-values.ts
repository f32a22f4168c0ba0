// Finds the texts that a rule compares with, and that no item has. Such a rule is valid, since the
// value may come later, but it is nearly always a slip.

import { didYouMean } from "../errors.js";
import type { Limits } from "../limits.js";
import { atomsOf, scalarOf } from "./cells.js";
import type { Constraints } from "./constraints.js";
import { parseSavedRule } from "./rules/parser.js";
import { comparisonsIn } from "./rules/privacy.js";

const [mostWarnings, mostSuggested] = [10, 20_000];

/** The rule must parse. */
export function warningsOfValues(
  { attributes, items }: Constraints,
  text: string,
  limits: Limits,
): string[] {
  const wanted = new Map<string, { name: string; key?: string; values: Set<string> }>();
  for (const { subject, operator, operand } of comparisonsIn(
    parseSavedRule(text, limits).condition,
  )) {
    if (subject.kind !== "attribute" || operator !== "=") continue;
    if (subject.key && subject.key.kind !== "literal") continue;
    const written = text.slice(subject.start, subject.end);
    const key = subject.key && String(subject.key.value);
    const entry = wanted.get(written) ?? { name: subject.name, key, values: new Set() };
    for (const one of operand.kind === "list" ? operand.elements : [operand])
      if (one.kind === "literal" && typeof one.value === "string") entry.values.add(one.value);
    wanted.set(written, entry);
  }

  return [...wanted]
    .flatMap(([written, { name, key, values }]) => {
      // Two spellings of a time may be the same time.
      if (values.size === 0 || attributes.byName.get(name)?.types.has("time") !== false) return [];
      const held = new Set<string>();
      if (name === "id") {
        for (const id of values) if (items.numberOf(id) !== undefined) values.delete(id);
      } else {
        attributes.column(name, key)?.select(items.offers, items.parents, (cell) => {
          for (const value of atomsOf(cell).map(scalarOf).map(String)) {
            values.delete(value);
            if (held.size < mostSuggested) held.add(value);
          }
          return false;
        });
      }
      return [...values].slice(0, mostWarnings).map((value) => {
        const near = didYouMean(value, held).replace(/"(.*)"/s, (_, one) => quoted(one));
        return `No item has ${written} = ${quoted(value)}.${near}`;
      });
    })
    .slice(0, mostWarnings);
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", "''")}'`;
}
