// Runs a rule over columns. Each part looks only at the offers that the parts before it left open.

import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import type { AttributeTable } from "../attribute-table.js";
import { type Atom, atomsOf, type Cell, isNull, scalarOf, Time } from "../cells.js";
import { Column, type ReadableColumn } from "../column.js";
import type { ItemIndex } from "../item-index.js";
import { type AtomTest, anyAtom, Comparer } from "./compare.js";
import type { Comparison, Condition, Name, Operand, Operator } from "./syntax.js";
import { isTextField, type Values } from "./values.js";
import { joinWordLists } from "./word-lists.js";

/** One moment's view of the catalog. */
export interface Evaluation {
  items: ItemIndex;
  attributes: AttributeTable;
  nowMs: number;
  /** Evaluating lowers this to the first moment at which the clock would change a result. */
  validUntilMs: number;
  offersOfSet(id: string): Bitmap;
}

const noValues = new Column();
const mostTestsKept = 65_536;

export class RuleEvaluator {
  private readonly comparer = new Comparer();
  private readonly listTests = new Map<Cell, AtomTest[]>();
  private readonly namedItems = new Map<Cell, Bitmap>();

  constructor(
    private readonly evaluation: Evaluation,
    private readonly values: Values,
  ) {}

  /** Those of `within` that pass. The result may be `within` itself, so neither is to be changed. */
  select(condition: Condition, within: Bitmap): Bitmap {
    if (within.isEmpty()) return within;
    switch (condition.kind) {
      case "and":
        return joinWordLists("and", condition.parts).reduce(
          (open, part) => this.select(part, open),
          within,
        );
      case "or": {
        const fail = (open: Bitmap, part: Condition): Bitmap =>
          open.new_difference(this.select(part, open));
        return within.new_difference(joinWordLists("or", condition.parts).reduce(fail, within));
      }
      case "not":
        return within.new_difference(this.select(condition.part, within));
      case "set": {
        const id = this.values.textOf(condition.id);
        if (id === undefined) return new Bitmap();
        return within.new_intersection(this.evaluation.offersOfSet(id));
      }
      case "null":
        return this.where(condition.subject, within, isNull);
      case "compare":
        return this.compare(condition.subject, condition.comparisons, within);
    }
  }

  private compare(subject: Operand, comparisons: Comparison[], within: Bitmap): Bitmap {
    const [{ operator: first, operand: other }] = comparisons;
    // Equality reads both ways, and the list that may be long is best looked up, not walked.
    if (first === "=" && "name" in subject && subject.kind !== "attribute" && !("name" in other)) {
      return this.compare(other, [{ operator: first, operand: subject }], within);
    }
    if (comparisons.every(({ operand }) => operand.kind !== "attribute")) {
      const isById = first === "=" && subject.kind === "attribute" && subject.name === "id";
      const named = isById && !subject.key && this.named(other, within);
      if (named) return named;
      const tests = comparisons.map(({ operator, operand }) =>
        this.test(subject, operator, operand),
      );
      const test: AtomTest =
        tests.length === 1 ? tests[0] : (atom) => tests[0](atom) && tests[1](atom);
      return this.where(subject, within, (cell) => anyAtom(cell, test));
    }
    return comparisons.reduce((open, { operator, operand }) => {
      if (operand.kind !== "attribute") return this.compare(subject, [{ operator, operand }], open);
      if (subject.kind === "attribute") return this.comparePair(subject, operator, operand, open);
      const test = this.test(operand, operator, subject, true);
      return this.where(operand, open, (cell) => anyAtom(cell, test));
    }, within);
  }

  /** Looks IDs up, unless they are more than the offers to test. */
  private named(ids: Operand, within: Bitmap): Bitmap | undefined {
    const cell = this.values.of(ids, this.evaluation.nowMs);
    let named = this.namedItems.get(cell);
    if (!named) {
      if (atomsOf(cell).length > within.size()) return undefined;
      const scalars = atomsOf(cell).map(scalarOf);
      named = this.evaluation.items.named(scalars.filter((id) => typeof id === "string"));
      if (ids.kind !== "list" && Array.isArray(cell)) this.namedItems.set(cell, named);
    }
    return within.new_intersection(named);
  }

  private comparePair(left: Name, operator: Operator, right: Name, within: Bitmap): Bitmap {
    const [leftColumn, rightColumn] = [this.columnOf(left), this.columnOf(right)];
    const { parents } = this.evaluation.items;
    const tests = new Map<Cell, AtomTest>();
    const passes = (item: number): boolean => {
      const cell = rightColumn.get(item, parents[item]);
      const test = tests.get(cell) ?? this.comparer.test(operator, atomsOf(cell));
      if (tests.size < mostTestsKept) tests.set(cell, test);
      return anyAtom(leftColumn.get(item, parents[item]), test);
    };
    return new Bitmap(numbersIn(within).filter(passes));
  }

  private where(subject: Operand, within: Bitmap, passes: (cell: Cell) => boolean): Bitmap {
    const { items, nowMs } = this.evaluation;
    if (subject.kind === "attribute") {
      return this.columnOf(subject).select(within, items.parents, passes);
    }
    return passes(this.values.of(subject, nowMs)) ? within : new Bitmap();
  }

  /** Tests the atoms of `subject` against `fixed`, which is the same for all items. */
  private test(subject: Operand, operator: Operator, fixed: Operand, isReversed = false): AtomTest {
    const cell = this.values.of(fixed, this.evaluation.nowMs);
    const asText = isTextField(subject);
    const make = (): AtomTest => {
      const atoms = asText ? atomsOf(cell).map(scalarOf) : atomsOf(cell);
      return this.comparer.test(operator, atoms, isReversed);
    };
    for (const now of nowsIn(subject)) for (const atom of atomsOf(cell)) this.watch(now, atom);
    if (operator === "=" && fixed.kind !== "list" && Array.isArray(cell)) {
      // A list from a $ name can be long, and the rule may name it many times.
      const tests = this.listTests.get(cell) ?? [];
      this.listTests.set(cell, tests);
      tests[Number(asText)] ??= make();
      return tests[Number(asText)];
    }
    const test = make();
    const nows = nowsIn(fixed);
    if (nows.length === 0) return test;
    return (atom) => {
      for (const now of nows) this.watch(now, atom);
      return test(atom);
    };
  }

  /** A comparison's result can change when NOW reaches the other time, and when it passes it. */
  private watch({ offsetMs }: { offsetMs: number }, other: Atom): void {
    const { evaluation } = this;
    if (!(other instanceof Time) || other.text === undefined) return;
    const reachedMs = other.ms - offsetMs;
    if (reachedMs < evaluation.nowMs) return;
    const turnsMs = Math.max(reachedMs, evaluation.nowMs + 1);
    evaluation.validUntilMs = Math.min(evaluation.validUntilMs, turnsMs);
  }

  private columnOf({ name, key }: Name): ReadableColumn {
    const keyText = key && this.values.textOf(key);
    if (key && keyText === undefined) return noValues;
    return this.evaluation.attributes.column(name, keyText) ?? noValues;
  }
}

function nowsIn(operand: Operand): { offsetMs: number }[] {
  return (operand.kind === "list" ? operand.elements : [operand]).filter(
    (each) => each.kind === "now",
  );
}
