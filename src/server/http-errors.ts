// Failures outside GraphQL, which a client gets in GraphQL's shape all the same.

import type { FastifyError, FastifyReply, FastifyRequest } from "fastify";
import { outageOf } from "../catalog/storage/failures.js";
import { InputError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";
import { log } from "../log.js";

const codes: Record<number, string> = {
  401: "UNAUTHENTICATED",
  500: "INTERNAL_SERVER_ERROR",
  503: "UNAVAILABLE",
};

export function httpError(statusCode: number, message: string): Error {
  return Object.assign(new Error(message), { statusCode });
}

export function errorHandler(
  limits: Limits,
): (error: FastifyError, request: FastifyRequest, reply: FastifyReply) => void {
  return (error, request, reply) => {
    const outage = outageOf(error);
    const status = outage ? 503 : error instanceof InputError ? 400 : (error.statusCode ?? 500);
    let { message } = outage ?? error;
    if (error.code === "FST_ERR_CTP_BODY_TOO_LARGE")
      message = `The request's body is past the limit of ${limits.bodyBytes} bytes (${limitVariable("bodyBytes")}).`;
    if (status === 500) {
      log.error({ requestId: request.id, err: error }, "A request met a fault");
      message = "The server failed to answer. Its log has the cause.";
    }
    if (status === 503) reply.header("Retry-After", 1);
    reply
      .code(status)
      .send({ errors: [{ message, extensions: { code: codes[status] ?? "BAD_REQUEST" } }] });
  };
}
