// The federation subgraph: the storefront's fields, on the shop's own entities.

import { readFileSync } from "node:fs";
import { buildSubgraphSchema } from "@apollo/subgraph";
import { assertObjectType, GraphQLScalarType, type GraphQLSchema, parse } from "graphql";
import { InputError } from "../errors.js";
import type { Context } from "./context.js";
import type { EntityNames } from "./entity-names.js";
import { eventResolvers } from "./events.js";
import { guardSchema } from "./guard.js";
import { meterSchema } from "./meter.js";
import { userErrorResolvers } from "./payloads.js";
import { type ListArguments, recommend, recommendationResolvers } from "./recommendations.js";
import { scalarResolvers } from "./scalars.js";

type Entity = { id: string };

export function createSubgraph(names: EntityNames): GraphQLSchema {
  const text = readFileSync(new URL("../../subgraph.graphql", import.meta.url), "utf8");
  const typeDefs = parse(
    text.replace(/\b(Product|Customer)\b/g, (name) =>
      name === "Product" ? names.item : names.user,
    ),
  );
  // A reference gives back no more than the ID that the caller sent.
  const __resolveReference = ({ id }: Entity): Entity => ({ id: String(id) });
  const { recommendations, boughtTogether, buyAgain, popular, rank, search } =
    recommendationResolvers.Query ?? {};
  const resolvers = {
    EspalierJSON: new GraphQLScalarType({
      name: "EspalierJSON",
      parseValue: (value) => value,
      parseLiteral: scalarResolvers.JSON.__parseLiteral,
    }),
    EspalierUserError: userErrorResolvers,
    EspalierEdgeReason: recommendationResolvers.EdgeReason,
    Query: { recommendations, boughtTogether, buyAgain, popular, rank, search },
    Mutation: { recordEvents: eventResolvers.Mutation?.recordEvents },
    [names.item]: {
      __resolveReference,
      async similar({ id }: Entity, request: ListArguments, context: Context): Promise<unknown> {
        const isVisible = await context.visibility?.();
        const item = context.shop.constraints.items.numberOf(id);
        return !isVisible || (item !== undefined && isVisible(item))
          ? recommend(context, { ...request, kind: "similar", similarTo: id })
          : null;
      },
    },
    [names.user]: {
      __resolveReference,
      recommendations: recommendationResolvers.User?.recommendations,
    },
  };
  const schema = buildSubgraphSchema({ typeDefs, resolvers: resolvers as never });
  refuseOtherEntities(schema, Object.values(names));
  // Its schema is open to all, as introspection is.
  guardSchema(schema, {
    "Query._service": null,
    "_Service.sdl": null,
    "Query._entities": ["RECOMMEND", "TOKEN"],
  });
  return meterSchema(schema);
}

/** The library would throw a plain Error, which counts as a fault of the server. */
function refuseOtherEntities(schema: GraphQLSchema, names: string[]): void {
  const field = assertObjectType(schema.getQueryType()).getFields()._entities;
  const { resolve } = field;
  field.resolve = (source, args, context, info): unknown => {
    const given: { __typename: string }[] = args.representations;
    if (!given.every((entity) => names.includes(entity?.__typename)))
      throw new InputError(`Give each representation the __typename ${names.join(" or ")}.`);
    return resolve?.(source, args, context, info);
  };
}
