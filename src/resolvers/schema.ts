// schema.graphql with its resolvers, each behind the access that it declares.

import { readFileSync } from "node:fs";
import { makeExecutableSchema } from "@graphql-tools/schema";
import type { GraphQLSchema } from "graphql";
import { accessResolvers } from "./access.js";
import { attributeResolvers } from "./attributes.js";
import { audienceResolvers } from "./audience.js";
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
import { reportResolvers } from "./reports.js";
import { scalarResolvers } from "./scalars.js";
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
      reportResolvers,
      subscriptionResolvers,
      audienceResolvers,
      blockResolvers,
      constraintSetResolvers,
      eventResolvers,
      itemResolvers,
      jobResolvers,
      modelResolvers,
      statusResolvers,
      recommendationResolvers,
      userResolvers,
      { UserError: userErrorResolvers },
    ],
  });
  return meterSchema(guardSchema(schema));
}
