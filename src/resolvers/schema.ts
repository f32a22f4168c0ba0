// schema.graphql with its resolvers, each behind the access that it declares.

import { readFileSync } from "node:fs";
import { makeExecutableSchema } from "@graphql-tools/schema";
import { assertObjectType, type GraphQLSchema } from "graphql";
import { measureAllLists } from "../store/catalog/set-entries.js";
import { accessResolvers } from "./access.js";
import { attributeResolvers } from "./attributes.js";
import { blockResolvers } from "./blocks.js";
import { configResolvers } from "./config.js";
import { constraintSetResolvers } from "./constraint-sets.js";
import type { Context } from "./context.js";
import { eventResolvers } from "./events.js";
import { guardSchema } from "./guard.js";
import { itemResolvers } from "./items.js";
import { jobResolvers } from "./jobs.js";
import { meterSchema } from "./meter.js";
import { modelResolvers } from "./models.js";
import { userErrorResolvers } from "./payloads.js";
import { placementResolvers } from "./placements.js";
import { recommendationResolvers } from "./recommendations.js";
import { scalarResolvers } from "./scalars.js";
import { setPreviewResolvers } from "./set-previews.js";
import { statusResolvers } from "./status.js";
import { subscriptionResolvers } from "./subscriptions.js";
import { userResolvers } from "./users.js";

export function createSchema(): GraphQLSchema {
  const schema = makeExecutableSchema<Context>({
    typeDefs: readFileSync(new URL("../../schema.graphql", import.meta.url), "utf8"),
    resolvers: [
      scalarResolvers,
      accessResolvers,
      attributeResolvers,
      configResolvers,
      placementResolvers,
      subscriptionResolvers,
      blockResolvers,
      constraintSetResolvers,
      eventResolvers,
      itemResolvers,
      jobResolvers,
      modelResolvers,
      setPreviewResolvers,
      statusResolvers,
      recommendationResolvers,
      userResolvers,
      { UserError: userErrorResolvers },
    ],
  });
  loadConfigInTurn(schema);
  return meterSchema(guardSchema(schema));
}

/** The configuration has no pages and no loader, and holds every list of every set. */
function loadConfigInTurn(schema: GraphQLSchema): void {
  const field = assertObjectType(schema.getQueryType()).getFields().config;
  const { resolve } = field;
  field.resolve = (source, args, context: Context, info): Promise<unknown> =>
    context.answer.loadInTurn(async () => {
      context.answer.expect(await measureAllLists(context.db));
      return resolve?.(source, args, context, info);
    });
}
