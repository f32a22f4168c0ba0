import { describe, expect, test } from "vitest";
import { gradientRules, gradients } from "../../src/tensor/gradients.js";
import { ancestors, Graph, type Op, sizeOf, type Value } from "../../src/tensor/graph.js";
import { attention, crossEntropy, unitLength } from "../../src/tensor/layers.js";
import * as ops from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import { floatsOf, withSession } from "../../src/tensor/session.js";

/** Shapes are written as "2x3", and "n" is a size of 3 that the graph does not know. */
type Case = [shapes: string, build: (...inputs: Value[]) => Value];

const ints = (x: Value, numbers: number[], shape = [numbers.length]) =>
  x.graph.constant(Int32Array.from(numbers), shape);
const positive = (x: Value) => ops.add(ops.mul(x, x), 0.5);
const broadcasting = (op: (a: Value, b: Value) => Value): Case[] =>
  ["2x3 2x3", "2x1x3 4x1", "nx2 2", "2 nx1"].map((shapes) => [shapes, op]);

const cases: Partial<Record<Op, Case[]>> = {
  Add: broadcasting(ops.add),
  Sub: broadcasting(ops.sub),
  Mul: [...broadcasting(ops.mul), ["3", (x) => ops.mul(x, x)]],
  Div: broadcasting((a, b) => ops.div(a, positive(b))),
  Max: broadcasting(ops.max),
  Min: broadcasting(ops.min),
  Where: broadcasting((a, b) => ops.where(ops.less(a, b), a, ops.mul(b, 3))),
  Cast: [["3", (x) => ops.add(ops.cast(x, "float32"), ops.cast(ops.less(x, 0), "float32"))]],
  Exp: [["2x3", ops.exp]],
  Log: [["2x3", (x) => ops.log(positive(x))]],
  Sqrt: [["2x3", (x) => ops.sqrt(positive(x))]],
  Relu: [["2x3", ops.relu]],
  Tanh: [["2x3", ops.tanh]],
  MatMul: ["2x3 3x4", "nx2x4 4x2", "2x2x3 2x3x4", "2x1x2x3 4x3x2", "2x3 nx3x2"].map((shapes) => [
    shapes,
    ops.matmul,
  ]),
  Transpose: [
    ["2x3", (x) => ops.transpose(x)],
    ["2x3x4", (x) => ops.transpose(x, [2, 0, 1])],
  ],
  Reshape: [
    ["2x6", (x) => ops.reshape(x, [3, -1])],
    ["nx2x2", (x) => ops.reshape(x, [-1, 2])],
  ],
  Unsqueeze: ["2x3", "2xn"].map((shapes) => [shapes, (x) => ops.unsqueeze(x, 1)]),
  Expand: [["3x1", (x) => ops.expand(x, [2, 3, 4])]],
  Concat: [["nx1 nx3 nx2", (...parts) => ops.concat(parts, -1)]],
  Slice: [
    ["nx5", (x) => ops.slice(x, 1, 1, 3)],
    ["4x2", (x) => ops.slice(x, 0, 0, 3)],
  ],
  ReduceSum: [
    ["2x3x2", (x) => ops.reduceSum(x, 1)],
    ["nx2", (x) => ops.reduceSum(x, 0, true)],
  ],
  ReduceMax: [
    ["2x3x2", (x) => ops.reduceMax(x, 1)],
    ["nx2", (x) => ops.reduceMax(ops.concat([x, x], 1), 1, true)],
  ],
  Softmax: [["2x4", ops.softmax]],
  LayerNormalization: [["2xnx5 5 5", ops.layerNorm]],
  Gather: [
    ["4x2x2", (x) => ops.gather(x, ints(x, [3, 0, 3, 1], [2, 2]))],
    ["nx2", (x) => ops.gather(x, ints(x, [2, 0, 2, 2]))],
    ["4", (x) => ops.gather(x, ints(x, [1, 1, 3]))],
  ],
  GatherElements: [["2x3", (x) => ops.gatherElements(x, ints(x, [2, 2, 0, 1], [2, 2]), 1)]],
  ScatterElements: [["2x3 2x2", (x, u) => ops.scatterAdd(x, ints(x, [2, 2, 0, 1], [2, 2]), u, 1)]],
  TopK: [["2x5", (x) => ops.topK(x, x.graph.constant(BigInt64Array.of(2n), [1]), 2).values]],
};

const composites: Record<string, Case> = {
  logSumExp: ["2x4", ops.logSumExp],
  logSoftmax: ["nx4", ops.logSoftmax],
  unitLength: ["nx4", unitLength],
  crossEntropy: ["2x4", (x) => crossEntropy(x, ints(x, [3, 0], [2, 1]))],
  attention: ["2x2x4 2x3x4 2x3x4 2x2x3", (q, k, v, bias) => attention(q, k, v, bias, 2)],
};

const STEP = 0.004;

async function expectFiniteDifferences([shapes, build]: Case, op?: string) {
  const random = new Random(5);
  const graph = new Graph();
  const dims = shapes.split(" ").map((shape) => shape.split("x").map((dim) => Number(dim) || dim));
  const inputs = dims.map((shape, index) => graph.input(String(index), "float32", shape));
  const sizes = dims.map((shape) => shape.map((dim) => (dim === "n" ? 3 : Number(dim))));
  // All far from each other and from zero, so that no step crosses a kink.
  const total = sizes.reduce((sum, shape) => sum + sizeOf(shape), 0);
  const numbers = [...random.sample(total)].map((rank) => (2 * rank + 1) / total - 1 + 0.5 / total);
  const tensors = sizes.map((shape) => ({
    data: Float32Array.from(numbers.splice(0, sizeOf(shape))),
    shape,
  }));

  const result = build(...inputs);
  if (op) {
    const used = ancestors([result], (source) => ("inputs" in source ? source.inputs : []));
    expect(used.map(({ source }) => "op" in source && source.op)).toContain(op);
  }
  // Unequal weights, or a gradient sent to the wrong place would go unnoticed.
  const loss = ops.mul(result, graph.input("weights", "float32", result.shape));
  const { shape } = (await withSession({ result }, {}, (s) => s.run({ ...tensors }))).result;
  const feeds = { ...tensors, weights: { data: random.noise(sizeOf(shape), 1), shape } };

  await withSession({ loss, ...gradients(loss, inputs) }, {}, async (session) => {
    const exact = await session.run(feeds);
    for (const [index, { data, shape }] of tensors.entries()) {
      expect(exact[index].shape).toEqual(shape);
      for (const [at, number] of data.entries()) {
        const lossAt = async (moved: number) => {
          data[at] = moved;
          const losses = floatsOf((await session.run(feeds)).loss);
          data[at] = number;
          return losses.reduce((sum, part) => sum + part, 0);
        };
        const slope = ((await lossAt(number + STEP)) - (await lossAt(number - STEP))) / (2 * STEP);
        expect(floatsOf(exact[index])[at]).toBeCloseTo(slope, 2);
      }
    }
  });
}

test("every operator with a gradient has a case here", () => {
  const ruled = Object.entries(gradientRules).flatMap(([op, rule]) => (rule ? op : []));
  expect(Object.keys(cases).sort()).toEqual(ruled.sort());
});

describe.each(Object.entries(cases))("the gradient of %s", (op, list) => {
  test.each(list)("agrees with finite differences on %s", (...given) =>
    expectFiniteDifferences(given, op),
  );
});

test.each(Object.entries(composites))(
  "the gradient of %s agrees with finite differences",
  (_, given) => expectFiniteDifferences(given),
);

test("a value that the loss does not depend on has a gradient of zero", async () => {
  const graph = new Graph();
  const [used, unused] = ["used", "unused"].map((name) => graph.input(name, "float32", [2]));
  const [slope] = gradients(ops.exp(used), [unused]);
  const result = await withSession({ slope }, {}, (session) => session.run({}));
  expect([...result.slope.data]).toEqual([0, 0]);
});

test.each([8, 1_000])(
  "an embedding of %i rows loses no gradient to thousands of repeats on two threads",
  async (rows) => {
    const [count, width] = [20_000, 64];
    const random = new Random(1);
    const indices = new Int32Array(count).map(() => random.below(3));
    // Small whole numbers add up exactly in any order.
    const upstream = new Float32Array(count * width).map(() => random.below(4));
    const expected = new Float32Array(rows * width);
    for (const [at, number] of upstream.entries()) {
      expected[indices[Math.floor(at / width)] * width + (at % width)] += number;
    }

    const graph = new Graph();
    const table = graph.input("table", "float32", [rows, width]);
    const picked = ops.gather(table, graph.input("indices", "int32", [count]));
    const loss = ops.mul(picked, graph.input("upstream", "float32", [count, width]));
    const [slope] = gradients(loss, [table]);
    await withSession({ slope }, { threads: 2 }, async (session) => {
      for (let run = 0; run < 5; run++) {
        const result = await session.run({
          indices: { data: indices, shape: [count] },
          upstream: { data: upstream, shape: [count, width] },
        });
        expect(floatsOf(result.slope).findIndex((sum, at) => sum !== expected[at])).toBe(-1);
      }
    });
  },
);
