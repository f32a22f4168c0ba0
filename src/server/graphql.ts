// Apollo Server, and what a client learns of an error.

import { ApolloServer, type GraphQLRequestContextWillSendResponse } from "@apollo/server";
import { unwrapResolverError } from "@apollo/server/errors";
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { outageOf } from "../catalog/storage/failures.js";
import { RuleError } from "../constraints/rules/rule-error.js";
import { InputError } from "../errors.js";
import { log } from "../log.js";
import type { Context } from "../resolvers/context.js";
import { createSchema } from "../resolvers/schema.js";

export async function startApollo(): Promise<ApolloServer<Context>> {
  const apollo = new ApolloServer<Context>({
    schema: createSchema(),
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    formatError,
    plugins: [
      // No answer may be cached, and this plugin would wrap every field to find that out.
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
      { requestDidStart: async () => ({ willSendResponse: async (request) => noteEnd(request) }) },
    ],
  });
  await apollo.start();
  return apollo;
}

function formatError(formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError {
  const cause = unwrapResolverError(error);
  if (cause instanceof InputError) {
    const place = cause instanceof RuleError && { line: cause.line, column: cause.column };
    return { ...formatted, extensions: { code: "BAD_USER_INPUT", ...place } };
  }
  if (cause instanceof GraphQLError) return formatted;
  const outage = outageOf(cause);
  if (outage) return { ...formatted, message: outage.message, extensions: { code: "UNAVAILABLE" } };
  return { ...formatted, message: "The server failed to answer. Its log has the cause." };
}

function noteEnd({
  contextValue: { watch },
  operationName,
  errors = [],
  response: { body },
}: GraphQLRequestContextWillSendResponse<Context>): void {
  const shown = body.kind === "single" ? (body.singleResult.errors ?? []) : [];
  const fault = shown.findIndex(({ extensions }) => extensions?.code === "INTERNAL_SERVER_ERROR");
  if (fault >= 0)
    log.error(
      { requestId: watch.requestId, err: unwrapResolverError(errors[fault]) },
      "A request met a fault",
    );
  watch.end(operationName ?? undefined, String(shown[0]?.extensions?.code ?? "OK"));
}
