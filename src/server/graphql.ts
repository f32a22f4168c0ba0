// Apollo Server, and what a client learns of an error.

import { ApolloServer } from "@apollo/server";
import { unwrapResolverError } from "@apollo/server/errors";
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from "@apollo/server/plugin/disabled";
import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { RuleError } from "../constraints/rules/rule-error.js";
import { InputError } from "../errors.js";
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
  console.error(cause);
  return { ...formatted, message: "The server failed to answer. Its log has the cause." };
}
