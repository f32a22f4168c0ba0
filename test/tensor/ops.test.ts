import { expect, test } from "vitest";
import { Graph } from "../../src/tensor/graph.js";
import { matmul } from "../../src/tensor/ops.js";

test.each([
  [
    ["batch", 1, 1, 4],
    [2, 4, 4],
    ["batch", 2, 1, 4],
  ],
  [
    ["batch", 3, 4],
    [4, 5],
    ["batch", 3, 4],
  ],
  [
    ["batch", 1, 1, 4],
    ["batch", 2, 4, 4],
    ["batch", 1, 1, 4],
  ],
])("only one side of %j times %j is left to repeat, as CUDA needs", (a, b, expected) => {
  const graph = new Graph();
  const { source } = matmul(graph.input("a", "float32", a), graph.input("b", "float32", b));
  expect(source.inputs[0].shape).toEqual(expected);
});
