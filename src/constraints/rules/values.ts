// The value of every operand that is the same for all items.

import { didYouMean } from "../../errors.js";
import { type Limits, pastLimit } from "../../limits.js";
import type { Attributes, AttributeValue } from "../../store/inputs.js";
import { isPlainValue, isRecord } from "../../store/validation.js";
import { textFields } from "../attribute-table.js";
import { atomsOf, type Cell, cellOf, scalarOf, Time } from "../cells.js";
import { currencyHint, looksLikeAmount } from "./lexer.js";
import { RuleError } from "./rule-error.js";
import type { Name, Operand } from "./syntax.js";

/** What a request gives the `$` names of its rule. */
export interface Bindings {
  variables?: Record<string, unknown>;
  user?: Attributes;
  anchor?(name: string, key?: string): Cell;
}

export function isTextField(operand: Operand): boolean {
  return operand.kind === "attribute" && textFields.has(operand.name);
}

export class Values {
  /** A long list is checked and converted once, however often the rule names it. */
  private readonly references = new Map<string, Cell>();

  constructor(
    private readonly text: string,
    private readonly bindings: Bindings,
    private readonly limits: Limits,
  ) {}

  of(operand: Operand, nowMs: number): Cell {
    switch (operand.kind) {
      case "literal":
        return cellOf(operand.value);
      case "now":
        return new Time(nowMs + operand.offsetMs);
      case "list":
        return operand.elements.flatMap((element) => atomsOf(this.single(element, nowMs)));
      default: {
        const written = this.text.slice(operand.start, operand.end);
        if (!this.references.has(written)) {
          const cell = operand.kind === "variable" ? this.read(operand) : this.attribute(operand);
          this.references.set(written, cell);
        }
        return this.references.get(written);
      }
    }
  }

  /** Refuses a variable that holds a list. */
  single(operand: Operand, nowMs: number): Cell {
    const cell = this.of(operand, nowMs);
    if (operand.kind !== "variable" || !Array.isArray(cell)) return cell;
    const cause = `$${operand.name} is a list, and one value is needed here. A list goes after IN.`;
    throw new RuleError(this.text, operand.start, cause);
  }

  /** A key, or a set's ID. Undefined where the value is missing. */
  textOf(operand: Operand): string | undefined {
    const [atom] = atomsOf(this.single(operand, 0));
    return atom === undefined ? undefined : String(scalarOf(atom));
  }

  private attribute({ kind, name, key }: Name): Cell {
    const keyText = key && this.textOf(key);
    if (key && keyText === undefined) return undefined;
    if (kind === "anchor") return this.bindings.anchor?.(name, keyText);
    const value = own(this.bindings.user, name);
    return cellOf(keyText === undefined ? value : own(value, keyText));
  }

  private read({ name, start }: { name: string; start: number }): Cell {
    const { variables = {} } = this.bindings;
    const fail = (cause: string): never => {
      throw new RuleError(this.text, start, cause);
    };
    if (!Object.hasOwn(variables, name) || variables[name] === undefined) {
      if (looksLikeAmount(name)) fail(currencyHint);
      const given = Object.keys(variables).filter((other) => other !== name);
      fail(`There is no variable "${name}".${didYouMean(name, given) || " Give it in variables."}`);
    }
    const value = variables[name];
    if (value === null) return undefined;
    const length = Array.isArray(value) ? value.length : 1;
    const refusal = pastLimit(`The length of $${name}`, length, this.limits, "idsPerList");
    if (refusal) fail(refusal);
    if (isPlainValue(value)) return cellOf(value);
    return fail(`$${name} must be text, a number, a boolean, a list of these, or null.`);
  }
}

function own(record: unknown, name: string): AttributeValue | undefined {
  return isRecord(record) && Object.hasOwn(record, name)
    ? (record[name] as AttributeValue)
    : undefined;
}
