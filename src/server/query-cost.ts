// Adds up what a valid operation could ask for, over aliases, fragments, nesting and variables, before any of it runs.

import {
  type DocumentNode,
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  isObjectType,
  Kind,
  type OperationDefinitionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from "graphql";
import type { Caller } from "../access/scopes.js";
import { checkLimit, type Limits } from "../limits.js";
import { fragmentsOf } from "../resolvers/meter.js";
import { isRecord } from "../store/validation.js";

export interface Operation {
  schema: GraphQLSchema;
  document: DocumentNode;
  operation: OperationDefinitionNode;
  variables?: Record<string, unknown> | null;
}

const listTypes = new Set(["RecommendationConnection", "EspalierRecommendations", "Interest"]);
/** These fields of an explanation make the page. */
const verdictFields = new Set(["outcome", "message", "rank"]);
const rowArguments = ["items", "users", "events", "ids"];
/**
 * The cost of `because` for one edge, in ranked items. It scores the page again for each of up to
 * 20 past items, with no search.
 */
const becauseCost = 5;
/** The cost of finding the items that match a text, in ranked items. */
const searchCost = 40;
/** The cost of a draft, in ranked items. Nothing of it is cached, so it may walk the whole catalog. */
const draftCost = 500;
/** The cost, in ranked items, of the fields that walk the whole catalog, or all users. */
const walkCosts = new Map([
  ["trace", 1_000],
  ["audience", 1_000],
  ["previewConstraintSet", 1_000],
  ["report", 20],
  ["earnings", 20],
]);
/** The same for fields with no selection of their own. */
const leafCosts = new Map([
  ["PlacementPreview.doubts", 2_000],
  ["ConstraintSetPreview.warnings", 500],
]);

/**
 * A total over the fields of a query. It counts only if several fields add to it: a single field
 * that is too large refuses by itself, which lets the other fields run.
 */
class Sum {
  total = 0;
  private parts = 0;

  add(size: number, times: number): void {
    this.total += size * times;
    if (size > 0) this.parts += times;
  }

  get shared(): number {
    return this.parts > 1 ? this.total : 0;
  }
}

export function checkCost(
  { schema, document, operation, variables: given }: Operation,
  caller: Caller | undefined,
  limits: Limits,
): void {
  const fragments = fragmentsOf(document);
  const variables = variablesOf(operation, given);
  let [ranked, lists, objects, textLength] = [0, 0, 0, 0];
  const [rows, ids, ruleText] = [new Sum(), new Sum(), new Sum()];
  const rules = new Set<string>();

  /** `size` is the page that the parent asked for, which its nodes and edges then have. */
  function visit(
    { selections }: SelectionSetNode,
    type: GraphQLNamedType | null | undefined,
    times: number,
    size: number,
    spread = new Set<string>(),
  ): void {
    for (const selection of selections) {
      if (selection.kind === Kind.FIELD) {
        if (selection.selectionSet) visitField(selection, type, times, size);
        else if (type?.name === "ItemExplanation" && verdictFields.has(selection.name.value))
          ranked += times * size;
        else ranked += times * (leafCosts.get(`${type?.name}.${selection.name.value}`) ?? 0);
        continue;
      }
      if (
        selection.kind === Kind.FRAGMENT_SPREAD &&
        spread.size === spread.add(selection.name.value).size
      )
        continue;
      const { selectionSet, typeCondition } =
        selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments[selection.name.value];
      const innerType = typeCondition ? schema.getType(typeCondition.name.value) : type;
      visit(selectionSet, innerType, times, size, spread);
    }
  }

  function visitField(
    node: FieldNode,
    parent: GraphQLNamedType | null | undefined,
    times: number,
    size: number,
  ): void {
    const field = isObjectType(parent) ? parent.getFields()[node.name.value] : undefined;
    if (!field) return;
    const args: Record<string, unknown> = {};
    for (const { name, value } of node.arguments ?? [])
      args[name.value] = valueFromASTUntyped(value, variables);
    const asked = args.first ?? field.args.find(({ name }) => name === "first")?.defaultValue;
    // A `first` that is past its limit costs nothing here, since its field refuses it.
    const first = typeof asked === "number" && asked > 0 && asked <= limits.first ? asked : 0;
    const type = getNamedType(field.type);
    if (node.arguments?.length) countArguments(args, times, operation.operation === "mutation");
    if (listTypes.has(type.name)) {
      const beamWidth = isRecord(args.options) ? Number(args.options.beamWidth) || 0 : 0;
      lists += times;
      ranked += times * Math.max(first, Math.min(beamWidth, limits.beamWidth));
    }
    if (field.name === "because") ranked += times * becauseCost;
    if (typeof args.text === "string") ranked += times * searchCost;
    if (isRecord(args.draft)) ranked += times * draftCost;
    ranked += times * (walkCosts.get(field.name) ?? 0);
    let count = times;
    if (field.name === "nodes" || field.name === "edges") count *= size;
    else if (asked !== undefined && field.name !== "explainItem" && !isObjectWith(type, "pageInfo"))
      count *= first;
    else if (field.name === "_entities") count *= lengthOf(args.representations);
    else if (field.name === "itemsById") count *= Math.min(lengthOf(args.ids), limits.first);
    objects += count;
    visit(node.selectionSet as SelectionSetNode, type, count, first);
  }

  function countArguments(args: Record<string, unknown>, times: number, isMutation: boolean): void {
    if (isMutation) rows.add(Math.max(...rowArguments.map((name) => lengthOf(args[name]))), times);
    const inner = [args.where, args.input].filter(isRecord);
    const holders = [args, ...inner, ...inner.map(({ variables }) => variables).filter(isRecord)];
    let longest = 0;
    for (const holder of holders) {
      for (const value of Object.values(holder)) {
        longest = Math.max(longest, lengthOf(value));
        // Each use of a text may be quoted in an error of its own.
        if (typeof value === "string") textLength += times * value.length;
      }
    }
    ids.add(longest, times);
    for (const { rule } of inner) {
      if (typeof rule === "string" && rules.size < rules.add(rule).size)
        ruleText.add(rule.length, 1);
    }
  }

  visit(operation.selectionSet, schema.getRootType(operation.operation), 1, 0);
  const listsLimit = caller?.token ? "browserListsPerRequest" : "listsPerRequest";
  const costs: [what: string, size: number, limit: keyof Limits][] = [
    ["The number of items that the query could rank", ranked, "itemsRanked"],
    ["The number of lists that the query could make", lists, listsLimit],
    ["The number of objects that the query could give", objects, "objectsPerRequest"],
    ["The number of rows in all the mutations together", rows.shared, "rowsPerMutation"],
    ["The number of IDs in all the query's lists together", ids.shared, "idsPerList"],
    ["The length of all the query's rules together", ruleText.shared, "ruleLength"],
    ["The length of the query's texts, over all their uses,", textLength, "answerBytes"],
  ];
  for (const [what, size, limit] of costs) checkLimit(what, size, limits, limit);
}

/** The given variables, and the defaults of those that were left out. */
export function variablesOf(
  { variableDefinitions = [] }: OperationDefinitionNode,
  given: Operation["variables"],
): Record<string, unknown> {
  const variables = { ...given };
  for (const { variable, defaultValue } of variableDefinitions) {
    if (defaultValue && variables[variable.name.value] === undefined)
      variables[variable.name.value] = valueFromASTUntyped(defaultValue);
  }
  return variables;
}

function lengthOf(value: unknown): number {
  return Array.isArray(value) ? value.length : Number(isRecord(value));
}

function isObjectWith(type: GraphQLNamedType, field: string): boolean {
  return isObjectType(type) && field in type.getFields();
}
