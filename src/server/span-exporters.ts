// Where spans go, by the standard OTEL_ variables. Only what they ask for is loaded.

import type { SpanExporter } from "@opentelemetry/sdk-trace-base";
import { InputError } from "../errors.js";

const protocols: Record<string, () => Promise<{ OTLPTraceExporter: new () => SpanExporter }>> = {
  "http/json": () => import("@opentelemetry/exporter-trace-otlp-http"),
  "http/protobuf": () => import("@opentelemetry/exporter-trace-otlp-proto"),
  grpc: () => import("@opentelemetry/exporter-trace-otlp-grpc"),
};

export async function exportersIn(environment: NodeJS.ProcessEnv): Promise<SpanExporter[]> {
  // By the standard, letter case does not matter, and an empty variable is an unset one.
  const read = (name: string): string | undefined =>
    environment[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const readOtlp = (name: string): string | undefined =>
    read(`EXPORTER_OTLP_TRACES_${name}`) ?? read(`EXPORTER_OTLP_${name}`);
  const names = read("TRACES_EXPORTER")?.split(/\s*,\s*/) ?? [
    readOtlp("ENDPOINT") ? "otlp" : "none",
  ];
  if (read("SDK_DISABLED") === "true" || names.includes("none")) return [];
  return Promise.all(names.map((name) => exporterOf(name, readOtlp("PROTOCOL") ?? "http/json")));
}

async function exporterOf(name: string, protocol: string): Promise<SpanExporter> {
  if (name === "console")
    return new (await import("@opentelemetry/sdk-trace-base")).ConsoleSpanExporter();
  if (name !== "otlp")
    throw new InputError(`OTEL_TRACES_EXPORTER has "${name}". Use otlp, console or none.`);
  if (Object.hasOwn(protocols, protocol))
    return new (await protocols[protocol]()).OTLPTraceExporter();
  throw new InputError(
    `The OTLP protocol is set to "${protocol}". Use one of: ${Object.keys(protocols).join(", ")}.`,
  );
}
