// Names every set and every part of a rule that keeps an item out.

import { Bitmap, numbersIn } from "../engine/bitmap.js";
import type { BoundFilter, Constraints } from "./constraints.js";
import type { LiveSet, LiveSets } from "./live-sets.js";
import { type Evaluation, RuleEvaluator } from "./rules/evaluate.js";
import type { Condition, Rule } from "./rules/syntax.js";
import type { Values } from "./rules/values.js";

export interface Rejection {
  kind: "BLOCKED" | "UNLISTED" | "EXCLUDED_FROM_SET" | "NOT_IN_SET" | "RULE";
  /** Missing for a block, for an unlisted item, and for a part of the request's own rule. */
  setId?: string;
  rulePart?: string;
  /** The item itself, or those of its variants that this rejects. */
  offers: number[];
}

/** Empty if the item passes. For a variant, only that variant is tested. */
export function findRejections(
  constraints: Constraints,
  filter: BoundFilter,
  item: number,
): Rejection[] {
  const offers = constraints.items.withVariants([item]).intersection(constraints.items.offers);
  if (offers.intersects(constraints.selection(filter).offers)) return [];
  const { sets } = filter.view;
  const search = new RejectionSearch(sets, sets.evaluation(filter.nowMs));
  if (filter.isEnforced) {
    search.note({ kind: "BLOCKED" }, offers.new_intersection(constraints.items.blocked));
    search.note({ kind: "UNLISTED" }, offers.new_intersection(constraints.items.unlisted));
  }
  for (const id of filter.setIds) search.visit(id, offers);
  for (const { rule, values } of filter.rules) search.rule(rule, values, offers);
  return search.finish();
}

class RejectionSearch {
  private readonly found = new Map<string, Rejection>();
  private readonly visited = new Map<string, Bitmap>();
  private readonly queue: [LiveSet, Bitmap][] = [];

  constructor(
    private readonly sets: LiveSets,
    private readonly evaluation: Evaluation,
  ) {}

  note(rejection: Omit<Rejection, "offers">, offers: Bitmap): void {
    if (offers.isEmpty()) return;
    const key = JSON.stringify(rejection);
    const all = new Bitmap(this.found.get(key)?.offers).union(offers);
    this.found.set(key, { ...rejection, offers: [...numbersIn(all)] });
  }

  /** Each set looks at an offer once, however many paths lead to it. */
  visit(id: string, offers: Bitmap): void {
    const visited = this.visited.get(id) ?? new Bitmap();
    const rejected = offers.new_difference(this.evaluation.offersOfSet(id)).difference(visited);
    this.visited.set(id, visited.union(rejected));
    if (!rejected.isEmpty()) this.queue.push([this.sets.byId.get(id) as LiveSet, rejected]);
  }

  rule(rule: Rule, values: Values, offers: Bitmap, setId?: string): void {
    const evaluator = new RuleEvaluator(this.evaluation, values);
    const explain = (condition: Condition, within: Bitmap): void => {
      const failed = within.new_difference(evaluator.select(condition, within));
      if (failed.isEmpty()) return;
      if (condition.kind === "and") {
        for (const part of condition.parts) explain(part, failed);
        return;
      }
      const rulePart = rule.text.slice(condition.start, condition.end);
      this.note({ kind: "RULE", setId, rulePart }, failed);
      for (const part of condition.kind === "or" ? condition.parts : [condition]) {
        const id = part.kind === "set" ? values.textOf(part.id) : undefined;
        if (id !== undefined) this.visit(id, failed);
      }
    };
    explain(rule.condition, offers);
  }

  finish(): Rejection[] {
    const { sets } = this;
    for (const [{ id: setId, rule, included, excluded }, rejected] of this.queue) {
      this.note({ kind: "EXCLUDED_FROM_SET", setId }, sets.forcedOut(excluded, rejected));
      const rest = rejected.new_difference(sets.covered(included, rejected));
      if (rule) this.rule(rule, sets.valuesOf(rule), rest, setId);
      else this.note({ kind: "NOT_IN_SET", setId }, rest);
    }
    return [...this.found.values()];
  }
}
