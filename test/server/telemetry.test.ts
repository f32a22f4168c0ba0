import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createHttp2Server } from "node:http2";
import { expect, test, vi } from "vitest";
import { startTracing } from "../../src/server/observer.js";

/** The content types of what a collector receives when one request is traced. */
async function received(variables, create = createServer) {
  const types = [];
  const collector = create((request, response) => {
    types.push(request.headers["content-type"]);
    response.writeHead(400).end();
  }).listen(0, "127.0.0.1");
  await once(collector, "listening");
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", `http://127.0.0.1:${collector.address().port}`);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`OTEL_${name}`, value);
  try {
    const tracing = await startTracing();
    tracing?.start("request", {}).end("Home", "OK");
    await tracing?.close();
    return types;
  } finally {
    vi.unstubAllEnvs();
    collector.close();
  }
}

test.each([
  [{}, ["application/json"]],
  [{ SDK_DISABLED: "TRUE" }, []],
  [{ SDK_DISABLED: "false", TRACES_EXPORTER: "otlp" }, ["application/json"]],
  [{ TRACES_EXPORTER: "none" }, []],
  [{ TRACES_SAMPLER: "always_off" }, []],
  [{ EXPORTER_OTLP_PROTOCOL: "http/protobuf" }, ["application/x-protobuf"]],
  [
    { EXPORTER_OTLP_PROTOCOL: "grpc", EXPORTER_OTLP_TRACES_PROTOCOL: "http/json" },
    ["application/json"],
  ],
])("with %j the collector gets %j", async (variables, types) => {
  expect(await received(variables)).toEqual(types);
});

test("spans can go by gRPC, and an unknown protocol or exporter is refused", async () => {
  expect(await received({ EXPORTER_OTLP_PROTOCOL: "grpc" }, createHttp2Server)).toEqual([
    "application/grpc",
  ]);
  await expect(received({ EXPORTER_OTLP_PROTOCOL: "udp" })).rejects.toThrow(
    "Use one of: http/json",
  );
  await expect(received({ TRACES_EXPORTER: "zipkin" })).rejects.toThrow(
    "Use otlp, console or none",
  );
});
