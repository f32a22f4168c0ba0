// The catalog as rules see it, and the one way from a filter to the items that pass it.

import { hash } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { EligibleItems } from "../engine/live-tries.js";
import { InputError } from "../errors.js";
import type { Limits } from "../limits.js";
import type { CatalogChanges } from "../store/catalog/changes.js";
import type { LiveItem } from "../store/catalog/item-types.js";
import { AttributeTable } from "./attribute-table.js";
import { type Cell, keyed } from "./cells.js";
import type { CatalogItems } from "./frozen.js";
import { ItemIndex } from "./item-index.js";
import { LiveSets } from "./live-sets.js";
import { checkRule, unknownSet } from "./rules/check.js";
import { RuleEvaluator } from "./rules/evaluate.js";
import { currencyHint, looksLikeAmount } from "./rules/lexer.js";
import { parseRule, parseSavedRule } from "./rules/parser.js";
import { type Guard, needsRead, privateNamesIn } from "./rules/privacy.js";
import { RuleError } from "./rules/rule-error.js";
import type { Operand, Rule } from "./rules/syntax.js";
import { type Bindings, Values } from "./rules/values.js";
import { type Selection, Selections } from "./selections.js";

/** One of the filters that an item must all pass: a request's, a placement's, a token's. */
export interface FilterPart {
  constraintSets?: readonly string[];
  rule?: string;
  variables?: Bindings["variables"];
  /** For a rule of a caller who may not read everything. */
  guard?: Guard;
}

export interface Filter extends FilterPart, Pick<Bindings, "user"> {
  /** The filters that a placement or a token adds to the request's own. */
  frames?: FilterPart[];
  anchorId?: string;
  /** True for a recommendation, to which enforced sets and blocks apply, and which holds nothing unlisted. */
  isEnforced: boolean;
  /** The saved sets, if missing. */
  view?: SetsView;
}

/** The sets that a filter means, and the cache of what passes them. */
export interface SetsView {
  sets: LiveSets;
  selections: Selections;
  /** The changes by which they differ from the saved ones. */
  drafts?: unknown;
}

export interface BoundRule {
  rule: Rule;
  values: Values;
}

/** A filter that has been checked. It holds until the catalog next changes. */
export interface BoundFilter {
  key: string;
  setIds: string[];
  rules: BoundRule[];
  isEnforced: boolean;
  nowMs: number;
  view: SetsView;
}

/** How a rule is checked before it is saved. */
export interface SaveOptions {
  allowUnknownAttributes?: boolean;
  /** The sets that are saved together with it. */
  comingSetIds?: string[];
  /** For an author who may not read everything. */
  guard?: Guard;
}

export class Constraints {
  readonly items: ItemIndex;
  readonly attributes: AttributeTable;
  readonly sets: LiveSets;
  version = 0;
  private readonly saved: SetsView;
  private readonly rules: LRUCache<string, Rule>;

  constructor(
    private readonly limits: Limits,
    private readonly clock: () => number = Date.now,
    start?: CatalogItems,
  ) {
    this.items = start?.items ?? new ItemIndex();
    this.attributes = start?.attributes ?? new AttributeTable(this.items.idColumn);
    const selections = new Selections(this.items, limits.bitmapCacheBytes);
    this.sets = new LiveSets(this.items, this.attributes, selections, limits);
    this.saved = { sets: this.sets, selections };
    this.rules = new LRUCache({
      max: 1024,
      maxSize: 256 * 1024,
      sizeCalculation: ({ text }) => text.length + 1,
      memoMethod: (text) => parseRule(text, limits),
    });
  }

  putItems(items: LiveItem[]): void {
    for (const item of items) {
      this.items.put(item);
      this.attributes.put(item);
    }
  }

  apply({ version, items, heldTypes, sets, deletedSetIds }: CatalogChanges): void {
    for (const held of heldTypes) this.attributes.learn(held);
    this.putItems(items);
    for (const set of sets) this.sets.put(set);
    for (const id of deletedSetIds) this.sets.delete(id);
    this.version = version;
  }

  /** Checks a set's rule before it is saved, and gives the sets that it uses. */
  checkSavedRule(text: string, options: SaveOptions, holder = "A saved set"): string[] {
    const rule = this.rules.memo(text);
    if (rule.references.length > 0) {
      const [first] = rule.references.toSorted((a, b) => a.start - b.start);
      const cause = isAmount(first)
        ? currencyHint
        : `${holder} cannot have $ names. Put that part in the request's rule.`;
      throw new RuleError(text, first.start, cause);
    }
    return this.checkAhead(text, {}, options);
  }

  /**
   * The same for a placement's rule, which may have variables. `known` are those fixed beside it,
   * and `fixedNames` those that any part of the placement fixes.
   */
  checkAhead(
    text: string,
    known: Bindings["variables"],
    { allowUnknownAttributes, comingSetIds = [], guard }: SaveOptions,
    fixedNames: string[] = [],
  ): string[] {
    const rule = this.rules.memo(text);
    if (guard && !guard.callersVariables) {
      // Where an unknown name would be refused, a private one is refused in the same words.
      const named = privateNamesIn(rule.condition, guard.privateNames).find(
        ({ kind }) => allowUnknownAttributes || kind === "user",
      );
      if (named) throw new RuleError(text, named.start, needsRead(named.name));
    }
    const amount = rule.references.find((one) => isAmount(one) && !fixedNames.includes(one.name));
    if (amount && !allowUnknownAttributes) throw new RuleError(text, amount.start, currencyHint);
    const values = new Values(text, { variables: withOpen(rule, known) }, this.limits);
    const sets =
      comingSetIds.length > 0
        ? new Set([...this.sets.byId.keys(), ...comingSetIds])
        : this.sets.byId;
    checkRule(rule, values, { attributes: this.attributes, sets, allowUnknownAttributes, guard });
    return setsIn({ rule, values });
  }

  /** For a rule that has been saved, and so is known to parse. */
  namesAnyOf(text: string, names: ReadonlySet<string>): boolean {
    if (names.size === 0) return false;
    return privateNamesIn(parseSavedRule(text, this.limits).condition, names).length > 0;
  }

  /** Whether it reads an anchor, a user, or a variable that is not among these. */
  dependsOnRequest(text: string | undefined, fixed: object): boolean {
    const references = text === undefined ? [] : parseSavedRule(text, this.limits).references;
    return references.some((one) => one.kind !== "variable" || !Object.hasOwn(fixed, one.name));
  }

  /** For a saved rule of a placement, with the variables that the placement fixes. */
  setsNamedBy(text: string, variables: Bindings["variables"]): string[] {
    const rule = parseSavedRule(text, this.limits);
    return setsIn({
      rule,
      values: new Values(text, { variables: withOpen(rule, variables) }, this.limits),
    });
  }

  bind({
    frames = [],
    user,
    anchorId,
    isEnforced,
    view = this.saved,
    ...own
  }: Filter): BoundFilter {
    const [{ attributes }, { sets }] = [this, view];
    const parts = [...frames, own];
    const named = parts.flatMap(({ constraintSets = [] }) => constraintSets);
    const unknown = named.find((id) => !sets.byId.has(id));
    if (unknown !== undefined)
      throw new InputError(unknownSet(unknown, own.guard ? [] : sets.byId.keys()));
    const setIds = [...new Set([...(isEnforced ? sets.enforcedIds : []), ...named])].sort();

    const item = anchorId === undefined ? undefined : this.items.numberOf(anchorId);
    const anchor = (name: string, key?: string): Cell =>
      item === undefined ? item : attributes.column(name, key)?.get(item, this.items.parents[item]);
    const rules = parts.flatMap((part) => {
      const { rule: text, variables, guard } = part;
      if (text === undefined) return [];
      const rule = this.rules.memo(text);
      const values = new Values(text, { variables, user, anchor }, this.limits);
      // A frame's names were checked when it was saved, which may have been ahead of its attributes.
      const allowUnknownAttributes = part !== own;
      checkRule(rule, values, { attributes, sets: sets.byId, guard, allowUnknownAttributes });
      return { rule, values };
    });
    const bound = { setIds, rules, isEnforced, nowMs: this.clock(), view };
    return { ...bound, key: keyOf(bound) };
  }

  /** The same filter, narrowed to the members of one more set. */
  inside(filter: BoundFilter, setId: string): BoundFilter {
    const { byId } = filter.view.sets;
    if (!byId.has(setId)) throw new InputError(unknownSet(setId, byId.keys()));
    const bound = { ...filter, setIds: [...new Set([...filter.setIds, setId])].sort() };
    return { ...bound, key: keyOf(bound) };
  }

  /** The same, to what passes a rule that has been saved and has no variables. */
  passing(filter: BoundFilter, text: string): BoundFilter {
    const own = { rule: this.rules.memo(text), values: new Values(text, {}, this.limits) };
    const bound = { ...filter, rules: [...filter.rules, own] };
    return { ...bound, key: keyOf(bound) };
  }

  eligible(filter: BoundFilter): EligibleItems {
    return { key: filter.key, items: this.selection(filter).items, catalogVersion: this.version };
  }

  selection({ key, setIds, rules, isEnforced, nowMs, view }: BoundFilter): Selection {
    const { sets, selections } = view;
    selections.noteUse(key, nowMs);
    return (
      selections.current(key, nowMs) ??
      selections.refresh(key, [...setIds, ...rules.flatMap(setsIn)], nowMs, (within) => {
        const evaluation = sets.evaluation(nowMs);
        const { items } = this;
        let offers = isEnforced
          ? within.new_difference(items.blocked).difference(items.unlisted)
          : within;
        for (const id of setIds) offers = offers.new_intersection(evaluation.offersOfSet(id));
        for (const { rule, values } of rules)
          offers = new RuleEvaluator(evaluation, values).select(rule.condition, offers);
        return { offers, validUntilMs: evaluation.validUntilMs };
      })
    );
  }
}

function isAmount(operand: Operand): operand is Operand & { kind: "variable" } {
  return operand.kind === "variable" && looksLikeAmount(operand.name);
}

/** A variable that only a request will give is null. */
function withOpen({ references }: Rule, known: Bindings["variables"]): Bindings["variables"] {
  const open = references.flatMap((one) => (one.kind === "variable" ? [[one.name, null]] : []));
  return { ...Object.fromEntries(open), ...known };
}

function setsIn({ rule, values }: BoundRule): string[] {
  return [...new Set(rule.sets.flatMap((id) => values.textOf(id) ?? []))];
}

/** The key holds only the values that the rules read, so users of one size share a cache entry. */
function keyOf({ setIds, rules, isEnforced, view }: Omit<BoundFilter, "key">): string {
  const described = rules.map(({ rule, values }) => {
    const read = new Map<string, unknown>();
    for (const reference of rule.references) {
      const cell = values.of(reference, 0);
      read.set(rule.text.slice(reference.start, reference.end), cell === keyed ? {} : cell);
    }
    return [rule.text, [...read.values()]];
  });
  return hash("sha256", JSON.stringify([isEnforced, setIds, described, view.drafts]), "base64");
}
