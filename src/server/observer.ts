// Gives each GraphQL request its line in the log, its place in the metrics, and its spans.

import type { IncomingHttpHeaders } from "node:http";
import { log } from "../log.js";
import type { RequestWatch } from "../resolvers/context.js";
import type { Shop } from "../shop/shop.js";
import { Metrics } from "./metrics.js";
import type { Tracing } from "./tracing.js";

export class Observer {
  private constructor(
    readonly metrics: Metrics,
    private readonly tracing?: Tracing,
  ) {}

  static async open(shop: Shop): Promise<Observer> {
    const { OTEL_EXPORTER_OTLP_ENDPOINT: all, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: traces } =
      process.env;
    const tracing = all || traces ? new (await import("./tracing.js")).Tracing() : undefined;
    return new Observer(new Metrics(shop), tracing);
  }

  /** Nothing of the request's text, variables or headers is kept, since they hold keys and users' IDs. */
  watch(requestId: string, headers: IncomingHttpHeaders): RequestWatch {
    const startMs = performance.now();
    const trace = this.tracing?.start(requestId, headers);
    return {
      requestId,
      notePage: (page, first): void => {
        this.metrics.notePage(page, first);
        trace?.notePage(page);
      },
      end: (name, outcome): void => {
        const [elapsedMs, operation] = [performance.now() - startMs, name?.slice(0, 100)];
        this.metrics.noteRequest(outcome, elapsedMs);
        trace?.end(operation, outcome);
        log.info(
          {
            requestId,
            traceId: trace?.traceId,
            operation,
            outcome,
            ms: Math.round(10 * elapsedMs) / 10,
          },
          "request",
        );
      },
    };
  }

  async close(): Promise<void> {
    await this.tracing?.close();
  }
}
