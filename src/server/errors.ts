// What a client learns of an error, over HTTP and WebSocket alike. It is never a stack, SQL or a path.

import { unwrapResolverError } from "@apollo/server/errors";
import { GraphQLError, type GraphQLFormattedError } from "graphql";
import { RuleError } from "../constraints/rules/rule-error.js";
import { AccessError, InputError, shortened } from "../errors.js";
import { log } from "../log.js";
import type { AnswerSize } from "../resolvers/answer-size.js";
import type { RequestWatch } from "../resolvers/context.js";
import { leftOut, mostErrors } from "../resolvers/meter.js";
import { outageOf } from "../store/database/failures.js";
import { RateError } from "./door.js";

export interface ClientError {
  message: string;
  extensions: { code: string; retryAfterSeconds?: number };
}

/** All that a client is told of a fault in Espalier. It is new each time, since libraries add to it. */
export function fault(): ClientError {
  const message = "The server failed to answer. Its log has the cause.";
  return { message, extensions: { code: "INTERNAL_SERVER_ERROR" } };
}

export function logFault(requestId: string, err: unknown): void {
  log.error({ requestId, err }, "A request met a fault");
}

/** Undefined for an error that is not one of Espalier's own. */
export function explain(cause: unknown): ClientError | undefined {
  const as = ({ message }: Error, code: string, more?: object): ClientError => ({
    message: shortened(message),
    extensions: { code, ...more },
  });
  if (cause instanceof RuleError)
    return as(cause, "BAD_USER_INPUT", { line: cause.line, column: cause.column });
  if (cause instanceof InputError) return as(cause, "BAD_USER_INPUT");
  if (cause instanceof AccessError) return as(cause, cause.code);
  if (cause instanceof RateError)
    return as(cause, "RATE_LIMITED", { retryAfterSeconds: cause.retryAfterSeconds });
  const outage = cause instanceof GraphQLError ? undefined : outageOf(cause);
  return outage && as(outage, "UNAVAILABLE");
}

export function formatError(
  formatted: GraphQLFormattedError,
  error: unknown,
): GraphQLFormattedError {
  if (error === leftOut) return leftOut.toJSON();
  const cause = unwrapResolverError(error);
  const known = explain(cause);
  if (known) return { ...formatted, ...known };
  return cause instanceof GraphQLError
    ? { ...formatted, message: shortened(formatted.message) }
    : { ...formatted, ...fault() };
}

/** Each error about a variable quotes the value around the mistake, which may be most of the request. */
export const executionOptions = { maxCoercionErrors: 3 };

/** The result as it is sent: a refusal if it grew too large, and with only its first errors. */
export function withinLimits<Data>(
  result: { data?: Data | null; errors?: readonly GraphQLFormattedError[] },
  { refusal, failures }: AnswerSize,
  isMutation: boolean,
): typeof result {
  const known = refusal && explain(refusal);
  if (known) {
    const rest = isMutation ? " The mutations that had run by then still stand." : "";
    return { data: null, errors: [{ ...known, message: known.message + rest }] };
  }
  if (!result.errors || failures <= mostErrors) return result;
  const errors = result.errors.filter(({ path }) => path !== leftOut.path);
  const message = `${failures} fields failed. Only the errors of the first ${mostErrors} are listed.`;
  const code = errors[0]?.extensions?.code ?? "BAD_USER_INPUT";
  return { ...result, errors: [...errors, { message, extensions: { code } }] };
}

/** `shown` are the `errors` as they were formatted. */
export function noteEnd(
  watch: RequestWatch,
  operation: string | null | undefined,
  errors: readonly unknown[],
  shown: readonly GraphQLFormattedError[],
): void {
  const at = shown.findIndex(({ extensions }) => extensions?.code === "INTERNAL_SERVER_ERROR");
  if (at >= 0)
    logFault(watch.requestId, unwrapResolverError(errors.filter((one) => one !== leftOut)[at]));
  watch.end(
    operation ?? undefined,
    shown.length === 0 ? "OK" : String(shown[0].extensions?.code ?? "BAD_REQUEST"),
  );
}
