// How JSON and DateTime are read and written. Their names and descriptions stay those of the schema.

import { GraphQLError, type ValueNode, valueFromASTUntyped, visit } from "graphql";
import { GraphQLDateTimeISO } from "graphql-scalars";

const { parseValue, parseLiteral } = GraphQLDateTimeISO;
/** A placement's windows are stored as text. */
const serialize = (time: Date | string): string => new Date(time).toISOString();

export const scalarResolvers = {
  DateTime: { __serialize: serialize, __parseValue: parseValue, __parseLiteral: parseLiteral },
  JSON: { __parseLiteral: parseJsonLiteral },
};

/** Refuses a bare word: `in_stock: FALSE` would otherwise pass for text, and not for false. */
function parseJsonLiteral(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  visit(node, {
    EnumValue(word): never {
      const message = `${word.value} is not a JSON value. Write true, false or null in lower case, and text in double quotes.`;
      throw new GraphQLError(message, { nodes: word });
    },
  });
  return valueFromASTUntyped(node, variables);
}
