// Gives each GraphQL request its line in the log, its place in the metrics, and its spans.

import type { FastifyRequest } from "fastify";
import { log } from "../log.js";
import type { RequestWatch } from "../resolvers/context.js";
import type { Metrics } from "./metrics.js";
import type { Tracing } from "./tracing.js";

/** Undefined unless the environment says where spans go. */
export async function startTracing(): Promise<Tracing | undefined> {
  const { OTEL_EXPORTER_OTLP_ENDPOINT: all, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: traces } =
    process.env;
  return all || traces ? new (await import("./tracing.js")).Tracing() : undefined;
}

/** Nothing of the request's text, variables or headers is kept, since they hold keys and users' IDs. */
export function watchRequest(
  { id: requestId, headers }: FastifyRequest,
  metrics: Metrics,
  tracing?: Tracing,
): RequestWatch {
  const startMs = performance.now();
  const trace = tracing?.start(requestId, headers);
  return {
    requestId,
    notePage(page, first): void {
      metrics.notePage(page, first);
      trace?.notePage(page);
    },
    end(name, outcome): void {
      const [elapsedMs, operation] = [performance.now() - startMs, name?.slice(0, 100)];
      metrics.noteRequest(outcome, elapsedMs);
      trace?.end(operation, outcome);
      const ms = Math.round(10 * elapsedMs) / 10;
      log.info({ requestId, traceId: trace?.traceId, operation, outcome, ms }, "request");
    },
  };
}
