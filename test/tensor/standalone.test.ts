import { InferenceSession, Tensor } from "onnxruntime-node";
import { expect, test } from "vitest";
import { Graph } from "../../src/tensor/graph.js";
import { gather } from "../../src/tensor/ops.js";
import { standaloneOnnx } from "../../src/tensor/standalone.js";
import { disableRuntimeTelemetry } from "../../src/tensor/telemetry.js";

test("a standalone file holds even the constants that a session is fed", async () => {
  disableRuntimeTelemetry();
  const graph = new Graph();
  const table = graph.constant(
    new Float32Array(2 ** 19).map((_, at) => at / 2),
    [2 ** 19],
  );
  const bytes = standaloneOnnx({ halves: gather(table, graph.input("rows", "int32", ["row"])) });
  const session = await InferenceSession.create(bytes);
  const { halves } = await session.run({ rows: new Tensor("int32", [3, 500_000], [2]) });
  await session.release();
  expect([...halves.data]).toEqual([1.5, 250_000]);
});
