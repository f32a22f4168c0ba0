// The constraint sets' definitions, and their members at any moment.

import { Bitmap, numbersIn } from "../engine/bitmap.js";
import type { Limits } from "../limits.js";
import type { SetChange } from "../store/catalog/changes.js";
import type { AttributeTable } from "./attribute-table.js";
import type { ItemIndex } from "./item-index.js";
import { type Evaluation, RuleEvaluator } from "./rules/evaluate.js";
import { parseSavedRule } from "./rules/parser.js";
import type { Rule } from "./rules/syntax.js";
import { Values } from "./rules/values.js";
import type { Passed, Selection, Selections } from "./selections.js";

export interface LiveSet {
  id: string;
  rule?: Rule;
  uses: string[];
  included: Set<string>;
  excluded: Set<string>;
}

export class LiveSets {
  readonly byId = new Map<string, LiveSet>();
  readonly enforcedIds = new Set<string>();

  constructor(
    private readonly items: ItemIndex,
    private readonly attributes: AttributeTable,
    private readonly selections: Selections,
    private readonly limits: Limits,
  ) {}

  put({ id, rule, uses, enforced, isNew, entries }: SetChange): void {
    const before = this.byId.get(id);
    const set: LiveSet =
      before && !isNew ? before : { id, uses, included: new Set(), excluded: new Set() };
    if (before && (isNew || (before.rule?.text ?? null) !== rule)) this.forget(id);
    if (set.rule?.text !== rule) {
      set.rule = rule === null ? undefined : parseSavedRule(rule, this.limits);
      set.uses = uses;
    }
    for (const { itemId, included, removed } of entries) {
      set[included ? "included" : "excluded"][removed ? "delete" : "add"](itemId);
      if (set === before) this.items.touchId(itemId);
    }
    this.byId.set(id, set);
    this.enforcedIds[enforced ? "add" : "delete"](id);
  }

  delete(id: string): void {
    this.byId.delete(id);
    this.enforcedIds.delete(id);
    this.forget(id);
  }

  /** `ready` holds the sets that are known for this moment already, and gains those asked for. */
  evaluation(nowMs: number, ready = new Map<string, Selection>()): Evaluation {
    const evaluation: Evaluation = {
      items: this.items,
      attributes: this.attributes,
      nowMs,
      validUntilMs: Infinity,
      offersOfSet: (id) => {
        const { offers, validUntilMs } = ready.get(id) ?? this.members(id, nowMs, ready);
        evaluation.validUntilMs = Math.min(evaluation.validUntilMs, validUntilMs);
        return offers;
      },
    };
    return evaluation;
  }

  valuesOf(rule: Rule): Values {
    return new Values(rule.text, {}, this.limits);
  }

  /** Those of `within` whose ID, or whose parent's, is one of `ids`. */
  covered(ids: Set<string>, within: Bitmap): Bitmap {
    const { items } = this;
    if (ids.size > 0 && within.size() < ids.size) {
      const isCovered = (item: number): boolean =>
        this.isNamed(item, ids) || this.isNamed(items.rootOf(item), ids);
      return new Bitmap(numbersIn(within).filter(isCovered));
    }
    return items.named(ids).intersection(within);
  }

  /** The offers that an exclude list keeps out, and products whose last variants are all on it. */
  forcedOut(ids: Set<string>, within: Bitmap): Bitmap {
    const { items } = this;
    const isEmptied = (item: number): boolean => {
      const variants = items.lastVariantsOf(item);
      return variants.length > 0 && variants.every((variant) => this.isNamed(variant, ids));
    };
    const emptied =
      within.size() < ids.size
        ? new Bitmap(numbersIn(within).filter(isEmptied))
        : items.emptiedOf(ids).intersection(within);
    return this.covered(ids, within).union(emptied);
  }

  /** The set's own ID, then those of all the sets that lead to it, the nearest first. */
  withUsers(id: string): Set<string> {
    const users = new Map<string, string[]>();
    for (const set of this.byId.values()) {
      for (const used of set.uses) if (!users.get(used)?.push(set.id)) users.set(used, [set.id]);
    }
    const found = new Set([id]);
    for (const each of found) for (const user of users.get(each) ?? []) found.add(user);
    return found;
  }

  private isNamed(item: number, ids: Set<string>): boolean {
    return this.items.namesOf(item).some((name) => ids.has(name));
  }

  /** Drops what was made from this set's definition, or from a set that leads to it. */
  private forget(id: string): void {
    this.selections.forget(this.withUsers(id));
  }

  /** Evaluates the sets that a set uses before it. Recursion would overflow on a long chain. */
  private members(id: string, nowMs: number, ready: Map<string, Selection>): Selection {
    for (const stack = [id]; stack.length > 0; ) {
      const set = this.byId.get(stack[stack.length - 1]) as LiveSet;
      const key = `set ${set.id}`;
      const current = ready.get(set.id) ?? this.selections.current(key, nowMs);
      const waiting = current ? [] : set.uses.filter((used) => !ready.has(used));
      if (waiting.length > 0) {
        stack.push(...waiting);
        continue;
      }
      stack.pop();
      const select = (within: Bitmap): Passed =>
        this.select(set, within, this.evaluation(nowMs, ready));
      ready.set(set.id, current ?? this.selections.refresh(key, [set.id], nowMs, select));
    }
    return ready.get(id) as Selection;
  }

  /** Caches nothing, so it also takes a definition that is not saved. */
  select({ rule, included, excluded }: LiveSet, within: Bitmap, evaluation: Evaluation): Passed {
    let offers = this.covered(included, within);
    if (rule) {
      const evaluator = new RuleEvaluator(evaluation, this.valuesOf(rule));
      const passed = evaluator.select(rule.condition, within);
      offers = included.size > 0 ? passed.new_union(offers) : passed;
    }
    if (excluded.size > 0) offers = offers.new_difference(this.forcedOut(excluded, within));
    return { offers, validUntilMs: evaluation.validUntilMs };
  }
}
