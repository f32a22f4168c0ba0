// Apollo Server, for the API and for the subgraph.

import { ApolloServer, type GraphQLRequestListener } from "@apollo/server";
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { InMemoryLRUCache } from "@apollo/utils.keyvaluecache";
import { type DocumentNode, GraphQLError, type GraphQLSchema } from "graphql";
import { InputError } from "../errors.js";
import type { Context } from "../resolvers/context.js";
import { executionOptions, explain, formatError, noteEnd, withinLimits } from "./errors.js";
import { statuses } from "./http-errors.js";
import { addIntrospection } from "./introspection-size.js";
import { checkCost } from "./query-cost.js";

const listener: GraphQLRequestListener<Context> = {
  async didResolveOperation({
    schema,
    document,
    operation,
    request: { variables },
    contextValue: { caller, db, answer },
  }) {
    try {
      if (operation?.operation === "subscription")
        throw new InputError("A subscription needs a WebSocket. Connect here with graphql-ws.");
      if (!operation) return;
      checkCost({ schema, document, operation, variables }, caller, db.limits);
      addIntrospection({ schema, document, operation, variables }, answer);
    } catch (error) {
      const known = explain(error);
      if (!known) throw error;
      const status = statuses[known.extensions.code];
      throw new GraphQLError(known.message, {
        extensions: { ...known.extensions, http: { status } },
      });
    }
  },
  async willSendResponse({
    contextValue: { watch, answer },
    operation,
    operationName,
    errors = [],
    response: { body },
  }) {
    if (body.kind !== "single") return;
    // Without data it was refused before it ran, and already says why.
    if (body.singleResult.data !== undefined)
      body.singleResult = withinLimits(
        body.singleResult,
        answer,
        operation?.operation === "mutation",
      );
    noteEnd(watch, operationName, errors, body.singleResult.errors ?? []);
  },
};

/** Automatic persisted queries and the prevention of CSRF are on, as they are by default. */
export async function startApollo(schema: GraphQLSchema): Promise<ApolloServer<Context>> {
  const apollo = new ApolloServer<Context>({
    schema,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    formatError,
    executionOptions,
    // A parsed query takes several times the JSON that it is sized by, so the default of 30 MB is far more.
    documentStore: new InMemoryLRUCache<DocumentNode>({ maxSize: 4 * 1024 * 1024 }),
    plugins: [
      // No answer may be cached, and this plugin would wrap every field to find that out.
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
      { requestDidStart: async () => listener },
    ],
  });
  await apollo.start();
  return apollo;
}
