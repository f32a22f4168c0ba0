// Refuses a rule that could only ever match nothing by mistake: an attribute that no item has had,
// a type that it has never held, a missing variable or an unknown set.

import { AccessError, didYouMean } from "../../errors.js";
import type { ValueType } from "../../store/catalog/attributes.js";
import type { AttributeTable } from "../attribute-table.js";
import { atomsOf, type Cell, typeOfAtom } from "../cells.js";
import { type Guard, privateNamesIn, userMatchesIn, variablesComparedWith } from "./privacy.js";
import { RuleError } from "./rule-error.js";
import type { Condition, Name, Operand, Operator, Rule } from "./syntax.js";
import { isTextField, type Values } from "./values.js";

export interface Known {
  attributes: AttributeTable;
  sets: ReadonlyMap<string, unknown> | ReadonlySet<string>;
  allowUnknownAttributes?: boolean;
  guard?: Guard;
}

const nouns: Record<ValueType, string> = {
  number: "a number",
  text: "text",
  boolean: "TRUE or FALSE",
  time: "a time",
  list: "a list",
};

export function unknownSet(id: string, known: Iterable<string>): string {
  const fix = didYouMean(id, known) || " List them with the constraintSets query.";
  return `There is no constraint set "${id}".${fix}`;
}

export function checkRule(rule: Rule, values: Values, known: Known): void {
  new Checker(rule, values, known).condition(rule.condition);
}

class Checker {
  private readonly typesOfCells = new Map<Cell, Set<ValueType>>();
  private userMatches?: Set<Operand>;
  /** The innermost part of the rule that is being checked. */
  private current?: Condition;

  constructor(
    private readonly rule: Rule,
    private readonly values: Values,
    private readonly known: Known,
  ) {}

  /** True for a private attribute in a caller's own rule, which is treated as if it did not exist. */
  private isHidden(name: string): boolean {
    const { guard } = this.known;
    return guard !== undefined && !guard.callersVariables && guard.privateNames.has(name);
  }

  private checkProbes(condition: Condition, guard: Guard): void {
    const { privateNames, mayReadUser, callersVariables, issuersVariables } = guard;
    const refuse = (
      given: Guard["callersVariables"],
      isSecret: (name: Name) => boolean,
      fix: string,
    ): void => {
      if (!given?.size) return;
      const probe = variablesComparedWith(condition, isSecret).find(({ name }) => given.has(name));
      if (probe)
        throw new AccessError(
          "FORBIDDEN",
          `This caller may not give ${this.textOf(probe)}. ${fix}`,
        );
    };
    refuse(
      callersVariables,
      ({ kind, name }) => privateNames.has(name) || (kind === "user" && !mayReadUser),
      "Fix it in the placement or in a token.",
    );
    refuse(
      issuersVariables,
      ({ name }) => privateNames.has(name),
      "Fix it in the placement, or in a token from a key with the scope READ.",
    );
  }

  private checkUser(operand: Name): void {
    const { guard } = this.known;
    if (!guard || guard.callersVariables) return;
    this.userMatches ??= guard.mayMatchUser ? userMatchesIn(this.rule.condition) : new Set();
    if (!this.isHidden(operand.name) && (guard.mayReadUser || this.userMatches.has(operand)))
      return;
    throw new AccessError(
      "FORBIDDEN",
      `This caller may not read $user.${operand.name}. Put that part of the rule into a placement.`,
    );
  }

  condition(condition: Condition): void {
    this.current = condition;
    switch (condition.kind) {
      case "and":
      case "or":
        for (const part of condition.parts) this.condition(part);
        break;
      case "not":
        this.condition(condition.part);
        break;
      case "null":
        this.typesOf(condition.subject);
        break;
      case "set":
        this.set(condition.id);
        break;
      case "compare":
        if (this.known.guard) this.checkProbes(condition, this.known.guard);
        for (const { operator, operand } of condition.comparisons) {
          this.comparison(condition.subject, operator, operand);
        }
    }
  }

  private set(operand: Operand): void {
    this.typesOf(operand);
    const id = this.values.textOf(operand);
    const { sets } = this.known;
    if (id !== undefined && !sets.has(id))
      this.fail(operand, unknownSet(id, this.known.guard ? [] : sets.keys()));
  }

  private comparison(left: Operand, operator: Operator, right: Operand): void {
    const [leftTypes, rightTypes] = [this.typesOf(left), this.typesOf(right, true)];
    const sides = [
      [left, leftTypes, right, rightTypes],
      [right, rightTypes, left, leftTypes],
    ] as const;
    for (const [operand, held] of sides) {
      if (operand.kind !== "attribute" || held?.size !== 0) continue;
      const [key = "key"] = this.known.attributes.byName.get(operand.name)?.keyColumns.keys() ?? [];
      const name = this.textOf(operand);
      this.fail(operand, `${name} has a value per key. Name one, as in ${name}['${key}'].`);
    }
    for (const [operand, held, other, offered] of sides) {
      if (operator !== "=" && operand.kind === "variable") this.values.single(operand, 0);
      if (!held) continue;
      const isText = held.has("text") || held.has("time");
      if (operator === "CONTAINS") {
        if (!isText)
          this.fail(operand, `CONTAINS needs text, which ${this.textOf(operand)} is not.`);
      } else if (
        offered &&
        (operand.kind === "attribute" || (operand.kind === "now" && other.kind !== "attribute"))
      ) {
        const fits = (type: ValueType): boolean =>
          held.has(type) || (type === "time" && other.kind !== "now" && isTextField(operand));
        const strangers = [...offered].filter((type) => !fits(type));
        // Two attributes need only one type in common.
        if (strangers.length > (other.kind === "attribute" ? offered.size - 1 : 0)) {
          this.mismatch(operand, held, other, strangers[0]);
        }
      }
    }
  }

  private mismatch(name: Operand, held: Set<ValueType>, other: Operand, type: ValueType): never {
    const holds = [...held].map((each) => nouns[each]).join(" or ");
    const hint = held.has("time") && type !== "boolean" ? " Write a time as in '2026-01-31'." : "";
    this.fail(other, `${this.textOf(name)} has never held ${nouns[type]}, only ${holds}.${hint}`);
  }

  /** Undefined where the type depends on the data, so that a mismatch is nobody's mistake. */
  private typesOf(operand: Operand, mayBeText = false): Set<ValueType> | undefined {
    if (operand.kind === "list") for (const element of operand.elements) this.typesOf(element);
    if (operand.kind === "attribute" || operand.kind === "anchor" || operand.kind === "user") {
      if (operand.kind === "user") this.checkUser(operand);
      if (operand.key) {
        this.typesOf(operand.key);
        this.values.textOf(operand.key);
      }
      const held = operand.kind === "user" ? undefined : this.heldBy(operand, mayBeText);
      return operand.kind === "attribute" ? held : undefined;
    }
    const cell = this.values.of(operand, 0);
    const types = this.typesOfCells.get(cell) ?? new Set(atomsOf(cell).map(typeOfAtom));
    this.typesOfCells.set(cell, types);
    return types.size > 0 ? types : undefined;
  }

  private heldBy(operand: Name, mayBeText: boolean): Set<ValueType> | undefined {
    const { attributes, allowUnknownAttributes } = this.known;
    const { name, key, kind } = operand;
    const attribute = this.isHidden(name) ? undefined : attributes.byName.get(name);
    if (!attribute) {
      if (allowUnknownAttributes) return undefined;
      const quote = mayBeText && kind === "attribute" ? ` If it is text, write '${name}'.` : "";
      const visible = [...attributes.byName.keys()].filter((other) => !this.isHidden(other));
      const fix = didYouMean(name, visible) + quote;
      const cause = `No item has had an attribute "${name}".`;
      this.fail(operand, cause + (fix || " List them with the attributes query."));
    }
    const held = new Set(key ? attribute.keyTypes : attribute.types);
    if (key && held.size === 0)
      this.fail(operand, `${name} has never had keys. Leave out the brackets.`);
    held.delete("list");
    if (held.size > 0) return held;
    // With keys alone, it can only be tested with IS NULL.
    return !key && attribute.types.size === 0 ? held : undefined;
  }

  private textOf({ start, end }: Operand): string {
    return this.rule.text.slice(start, end);
  }

  private fail({ start }: Operand, cause: string): never {
    const { current } = this;
    const { guard } = this.known;
    // In a rule that others wrote, the cause would give away a private attribute's name and types.
    const isSecret =
      guard?.callersVariables && current && privateNamesIn(current, guard.privateNames).length > 0;
    const vague =
      "The placement's rule cannot be used here. A key with the scope READ is told why.";
    throw new RuleError(this.rule.text, start, isSecret ? vague : cause);
  }
}
