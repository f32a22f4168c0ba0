// Adds an operation's introspection to the size of its answer, before any of it runs. It needs
// nothing but the schema, so it can be walked through without being built.

import {
  assertObjectType,
  type FieldNode,
  type GraphQLField,
  type GraphQLResolveInfo,
  getNamedType,
  SchemaMetaFieldDef,
  TypeMetaFieldDef,
  valueFromASTUntyped,
} from "graphql";
import type { AnswerSize } from "../resolvers/answer-size.js";
import { fieldBytes, fieldsIn, fragmentsOf, sizeOfLeaf } from "../resolvers/meter.js";
import { type Operation, variablesOf } from "./query-cost.js";

type Field = GraphQLField<unknown, unknown>;

export function addIntrospection(
  { schema, document, operation, variables: given }: Operation,
  answer: AnswerSize,
): void {
  const fragments = fragmentsOf(document);
  const selections = new Map<FieldNode[], Map<string, FieldNode[]>>();

  function visit(field: Field, nodes: FieldNode[], source: unknown, args: object): void {
    const value = field.resolve?.(source, args, undefined, { schema } as GraphQLResolveInfo);
    if (value == null) return;
    if (!nodes[0].selectionSet) {
      answer.addWritten(sizeOfLeaf(value));
      return;
    }
    const fields = assertObjectType(getNamedType(field.type)).getFields();
    const selected = selections.get(nodes) ?? fieldsIn(nodes, fragments);
    selections.set(nodes, selected);
    for (const object of [value].flat()) {
      for (const [key, inner] of selected) {
        answer.addWritten(key.length + fieldBytes);
        answer.throwIfRefused();
        // __typename is not among them.
        const next = fields[inner[0].name.value];
        if (next) visit(next, inner, object, { includeDeprecated: true });
      }
    }
  }

  for (const nodes of fieldsIn([operation], fragments).values()) {
    const [{ name, arguments: args }] = nodes;
    if (name.value === "__schema") visit(SchemaMetaFieldDef, nodes, undefined, {});
    if (name.value === "__type" && args) {
      const typeName = valueFromASTUntyped(args[0].value, variablesOf(operation, given));
      if (typeof typeName === "string")
        visit(TypeMetaFieldDef, nodes, undefined, { name: typeName });
    }
  }
  answer.throwIfRefused();
}
