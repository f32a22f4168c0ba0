// schema.graphql with its resolvers, every one of them behind the admin key.

import { readFileSync } from "node:fs";
import { makeExecutableSchema } from "@graphql-tools/schema";
import { defaultFieldResolver, GraphQLError, type GraphQLSchema } from "graphql";
import { attributeResolvers } from "./attributes.js";
import { blockResolvers } from "./blocks.js";
import { constraintSetResolvers } from "./constraint-sets.js";
import type { Context } from "./context.js";
import { eventResolvers } from "./events.js";
import { itemResolvers } from "./items.js";
import { jobResolvers } from "./jobs.js";
import { modelResolvers } from "./models.js";
import { recommendationResolvers } from "./recommendations.js";
import { scalarResolvers } from "./scalars.js";
import { statusResolvers } from "./status.js";
import { userResolvers } from "./users.js";

export function createSchema(): GraphQLSchema {
  const schema = makeExecutableSchema<Context>({
    typeDefs: readFileSync(new URL("../../schema.graphql", import.meta.url), "utf8"),
    resolvers: [
      scalarResolvers,
      attributeResolvers,
      blockResolvers,
      constraintSetResolvers,
      eventResolvers,
      itemResolvers,
      jobResolvers,
      modelResolvers,
      statusResolvers,
      recommendationResolvers,
      userResolvers,
    ],
  });
  requireAdmin(schema);
  return schema;
}

/** Every other field is reached through one of these. Introspection stays open, for the explorer. */
function requireAdmin(schema: GraphQLSchema): void {
  for (const type of [schema.getQueryType(), schema.getMutationType()]) {
    for (const field of Object.values(type?.getFields() ?? {})) {
      const { resolve = defaultFieldResolver } = field;
      field.resolve = (source, args, context: Context, info): unknown => {
        if (context.isAdmin) return resolve(source, args, context, info);
        throw new GraphQLError(
          'The key is missing or wrong. Send the admin key in the header "Authorization: Bearer KEY".',
          { extensions: { code: "UNAUTHENTICATED" } },
        );
      };
    }
  }
}
