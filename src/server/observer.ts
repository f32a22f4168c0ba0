// Gives each GraphQL request its line in the log, its place in the metrics, and its spans.

import type { FastifyRequest } from "fastify";
import { log } from "../log.js";
import type { RequestWatch } from "../resolvers/context.js";
import type { Metrics } from "./metrics.js";
import { exportersIn } from "./span-exporters.js";
import type { Tracing } from "./tracing.js";

export async function startTracing(): Promise<Tracing | undefined> {
  const exporters = await exportersIn(process.env);
  return exporters.length > 0 ? new (await import("./tracing.js")).Tracing(exporters) : undefined;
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
