// Adds every field to the size of its answer, and stops all fields once that is refused. A list pays
// for the fields of all its objects before the first of them runs.

import {
  type DocumentNode,
  defaultFieldResolver,
  type FieldNode,
  GraphQLError,
  type GraphQLField,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  getNamedType,
  isLeafType,
  isObjectType,
  Kind,
  type SelectionSetNode,
} from "graphql";
import type { AnswerSize } from "./answer-size.js";
import type { Context } from "./context.js";

type Field = GraphQLField<unknown, Context>;
type Fragments = GraphQLResolveInfo["fragments"];

// Small things take more memory and time to build than their text shows, so each counts as this much more.
export const fieldBytes = 48;
const elementBytes = 8;
const promiseBytes = 768;
const failureBytes = 256;
/** An item of a page, with the loading of its row. */
export const listedItemBytes = 512;

export const mostErrors = 100;
/** Stands for an error that no client sees. Since it has a path, graphql-js makes no new error of it. */
export const leftOut = new GraphQLError("Left out.", { path: [] });
// A rejection and not a throw, which would leave a list's earlier promises without a handler.
const stopped = Promise.reject(leftOut);
stopped.catch(() => {});

const rankedTypes = new Set(["RecommendationConnection", "EspalierRecommendations"]);

export function meterSchema(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    // Introspection's types belong to graphql-js, and are shared by all schemas in the process.
    if (!isObjectType(type) || type.name.startsWith("__")) continue;
    for (const field of Object.values<Field>(type.getFields())) meterField(field);
  }
  return schema;
}

function meterField(field: Field): void {
  const { resolve = defaultFieldResolver } = field;
  const type = getNamedType(field.type);
  const sizeOf = isLeafType(type) ? sizeOfLeaf : sizeOfObjects;
  const isRanked = rankedTypes.has(type.name);
  const count = (value: unknown, answer: AnswerSize, info: GraphQLResolveInfo): unknown => {
    if (value != null && !answer.refusal) answer.addWritten(sizeOf(value, info));
    return answer.refusal ? stopped : value;
  };
  field.resolve = (source, args, context, info): unknown => {
    const { answer } = context;
    // A first that is past its limit is refused by the field itself.
    if (isRanked && args.first > 0 && args.first <= context.db.limits.first)
      answer.addLoaded(args.first * listedItemBytes);
    if (answer.refusal) return stopped;
    try {
      const result = resolve(source, args, context, info);
      if (!(result instanceof Promise)) return count(result, answer, info);
      answer.addWritten(promiseBytes);
      return result.then(
        (value) => count(value, answer, info),
        (error) => fail(error, answer),
      );
    } catch (error) {
      return fail(error, answer);
    }
  };
}

function fail(error: unknown, answer: AnswerSize): Promise<never> {
  answer.addWritten(failureBytes);
  return answer.refusal || ++answer.failures > mostErrors ? stopped : Promise.reject(error);
}

export function sizeOfLeaf(value: unknown): number {
  if (typeof value === "string") return Buffer.byteLength(JSON.stringify(value));
  if (typeof value !== "object" || value instanceof Date) return 0;
  const elements = Array.isArray(value) ? value.length : 0;
  return Buffer.byteLength(JSON.stringify(value)) + elements * elementBytes;
}

/** graphql-js gives all objects of a list the same array of nodes, so the sum is made once. */
const sizesOfFields = new WeakMap<readonly FieldNode[], number>();

/** What the names of the objects' fields take. Each field adds the size of its own value. */
function sizeOfObjects(value: unknown, { fieldNodes, fragments }: GraphQLResolveInfo): number {
  let sizeBytes = sizesOfFields.get(fieldNodes);
  if (sizeBytes === undefined) {
    sizeBytes = 0;
    for (const key of fieldsIn(fieldNodes, fragments).keys()) sizeBytes += key.length + fieldBytes;
    sizesOfFields.set(fieldNodes, sizeBytes);
  }
  return sizeBytes * (Array.isArray(value) ? value.length : 1);
}

export function fragmentsOf({ definitions }: DocumentNode): Fragments {
  // With no prototype, since a query may spread a fragment named "constructor" that it lacks.
  const fragments: Fragments = Object.create(null);
  for (const one of definitions)
    if (one.kind === Kind.FRAGMENT_DEFINITION) fragments[one.name.value] = one;
  return fragments;
}

/** The fields selected under some nodes, by their names in the answer. Those that may be skipped count too. */
export function fieldsIn(
  parents: readonly { selectionSet?: SelectionSetNode }[],
  fragments: Fragments,
): Map<string, FieldNode[]> {
  const fields = new Map<string, FieldNode[]>();
  const open = new Set(parents);
  for (const { selectionSet } of open) {
    for (const selection of selectionSet?.selections ?? []) {
      if (selection.kind === Kind.INLINE_FRAGMENT) open.add(selection);
      else if (selection.kind === Kind.FRAGMENT_SPREAD) open.add(fragments[selection.name.value]);
      else {
        const key = (selection.alias ?? selection.name).value;
        fields.set(key, [...(fields.get(key) ?? []), selection]);
      }
    }
  }
  return fields;
}
