// OpenTelemetry spans: one for a request, and under it one for each page and each of its stages.

import type { IncomingHttpHeaders } from "node:http";
import {
  defaultTextMapGetter,
  ROOT_CONTEXT,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";
import { W3CTraceContextPropagator } from "@opentelemetry/core";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import type { ServedPage } from "../lists/serve.js";

export interface RequestTrace {
  traceId: string;
  notePage(page: ServedPage): void;
  end(operation: string | undefined, outcome: string): void;
}

/** The SDK reads the variables of the resource, the sampler and the batches by itself. */
export class Tracing {
  private readonly provider: BasicTracerProvider;
  private readonly tracer: Tracer;
  private readonly propagator = new W3CTraceContextPropagator();

  constructor(exporters: SpanExporter[]) {
    this.provider = new BasicTracerProvider({
      resource: resourceFromAttributes({ "service.name": "espalier" }).merge(
        detectResources({ detectors: [envDetector] }),
      ),
      spanProcessors: exporters.map((exporter) => new BatchSpanProcessor(exporter)),
    });
    this.tracer = this.provider.getTracer("espalier");
  }

  start(requestId: string, headers: IncomingHttpHeaders): RequestTrace {
    const { tracer } = this;
    const caller = this.propagator.extract(ROOT_CONTEXT, headers, defaultTextMapGetter);
    const request = tracer.startSpan(
      "graphql",
      { kind: SpanKind.SERVER, attributes: { "espalier.request_id": requestId } },
      caller,
    );
    return {
      traceId: request.spanContext().traceId,
      notePage({ stagesMs, decoding, entries, eligibleCount }): void {
        const stages = Object.entries(stagesMs);
        let timeMs = performance.now() - stages.reduce((sum, [, elapsedMs]) => sum + elapsedMs, 0);
        const attributes = {
          "espalier.model": decoding?.model.id,
          "espalier.batch_size": decoding?.batchSize,
          "espalier.items": entries.length,
          "espalier.eligible": eligibleCount,
        };
        const page = tracer.startSpan(
          "recommend",
          { startTime: timeMs, attributes },
          trace.setSpan(caller, request),
        );
        for (const [stage, elapsedMs] of stages) {
          tracer
            .startSpan(stage, { startTime: timeMs }, trace.setSpan(caller, page))
            .end(timeMs + elapsedMs);
          timeMs += elapsedMs;
        }
        page.end(timeMs);
      },
      end(operation, outcome): void {
        request.setAttributes({ "graphql.operation.name": operation, "espalier.outcome": outcome });
        if (outcome !== "OK") request.setStatus({ code: SpanStatusCode.ERROR });
        request.end();
      },
    };
  }

  /** Sends what is left. A collector that is away must not fail the shutdown. */
  close(): Promise<void> {
    return this.provider.shutdown().catch(() => {});
  }
}
