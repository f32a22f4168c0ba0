// Failures outside GraphQL, which a client gets in GraphQL's shape all the same.

import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { type Limits, limitVariable } from "../limits.js";
import { type ClientError, explain, fault, logFault } from "./errors.js";

export const statuses: Record<string, number> = {
  BAD_USER_INPUT: 400,
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  RATE_LIMITED: 429,
  UNAVAILABLE: 503,
};

export function errorHandler(
  limits: Limits,
): (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    const known = explain(error);
    const status = known ? statuses[known.extensions.code] : (error.statusCode ?? 500);
    let shown: ClientError = known ?? {
      message: error.message,
      extensions: { code: "BAD_REQUEST" },
    };
    if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE")
      shown.message = `The request's body is past the limit of ${limits.bodyBytes} bytes (${limitVariable("bodyBytes")}).`;
    if (!known && status >= 500) {
      logFault(request.id, error);
      shown = fault();
    }
    if (status === 503 || status === 429)
      reply.header("Retry-After", shown.extensions.retryAfterSeconds ?? 1);
    reply.code(status).send({ errors: [shown] });
  };
}
