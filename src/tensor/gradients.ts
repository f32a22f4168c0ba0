// Reverse-mode differentiation: the gradient of a graph, written as more nodes of that graph.

import { ancestors, type Dim, type Op, type Operation, type Source, type Value } from "./graph.js";
import {
  add,
  cast,
  concat,
  div,
  equal,
  expand,
  gatherElements,
  LAYER_NORM_EPSILON,
  layerNorm,
  less,
  matmul,
  mul,
  reduceSum,
  reshape,
  scatterAdd,
  slice,
  sqrt,
  sub,
  transpose,
  unsqueeze,
  where,
} from "./ops.js";

/**
 * The gradient of each input, given the gradient `g` of the result `y`. One may keep axes that the
 * input was broadcast along. Those that nothing needs are never encoded, so they cost nothing.
 */
type Rule = (g: Value, y: Value, operation: Operation) => (Value | null)[];

/** Null for a comparison, whose result is not a float and so has no gradient. */
export const gradientRules: Record<Op, Rule | null> = {
  Add: (g) => [g, g],
  Sub: (g) => [g, mul(g, -1)],
  Mul: (g, _, { inputs: [a, b] }) => [mul(g, b), mul(g, a)],
  Div: (g, y, { inputs: [, b] }) => [div(g, b), mul(mul(g, y), div(-1, b))],
  Max: (g, _, { inputs: [a, b] }) => [where(less(a, b), 0, g), where(less(a, b), g, 0)],
  Min: (g, _, { inputs: [a, b] }) => [where(less(b, a), 0, g), where(less(b, a), g, 0)],
  Less: null,
  Equal: null,
  Where: (g, _, { inputs: [condition] }) => [null, where(condition, g, 0), where(condition, 0, g)],
  Cast: (g) => [g],
  Exp: (g, y) => [mul(g, y)],
  Log: (g, _, { inputs: [x] }) => [div(g, x)],
  Sqrt: (g, y) => [div(g, mul(y, 2))],
  Relu: (g, y) => [mul(g, cast(less(0, y), "float32"))],
  Tanh: (g, y) => [mul(g, sub(1, mul(y, y)))],
  MatMul: (g, _, { inputs: [a, b] }) => [
    matmul(g, transpose(b)),
    // One large product, where a shared matrix would otherwise take one per batch and a sum.
    b.shape.length === 2 ? matmul(transpose(asMatrix(a)), asMatrix(g)) : matmul(transpose(a), g),
  ],
  Transpose: (g, _, { attributes }) => {
    const order = attributes.perm as number[];
    const inverse = order.map((_, axis) => order.indexOf(axis));
    return [transpose(g, inverse)];
  },
  Reshape: (g, _, { inputs: [x] }) => [reshape(g, x.shape)],
  Unsqueeze: (g, _, { inputs: [x] }) => [reshape(g, x.shape)],
  Expand: (g) => [g],
  Concat: (g, _, { inputs, attributes }) => {
    const axis = Number(attributes.axis);
    let end = 0;
    return inputs.map((part) => {
      const start = end;
      end += sizeAlong(part, axis);
      return slice(g, axis, start, end);
    });
  },
  Slice: (g, y, { inputs: [x], details: { axis = 0, start = 0 } }) => {
    const zeros = zerosLike(x);
    const [end, size] = [start + sizeAlong(y, axis), sizeAlong(x, axis)];
    const parts = [slice(zeros, axis, 0, start), g, slice(zeros, axis, end, size)];
    const filled = parts.filter(({ shape }) => shape[axis] !== 0);
    return [concat(filled, axis)];
  },
  ReduceSum: (g, _, operation) => [add(zerosLike(operation.inputs[0]), withAxis(g, operation))],
  ReduceMax: (g, y, operation) => {
    const isLargest = cast(equal(operation.inputs[0], withAxis(y, operation)), "float32");
    const ties = reduceSum(isLargest, operation.details.axis ?? 0, true);
    return [mul(isLargest, div(withAxis(g, operation), ties))];
  },
  Softmax: (g, y) => [mul(y, sub(g, reduceSum(mul(g, y), -1, true)))],
  LayerNormalization: (g, _, { inputs: [x, scale] }) => {
    const mean = (value: Value): Value => div(reduceSum(value, -1, true), sizeAlong(x, -1));
    const centered = sub(x, mean(x));
    const deviation = sqrt(add(mean(mul(centered, centered)), LAYER_NORM_EPSILON));
    const normal = layerNorm(x, add(zerosLike(scale), 1), zerosLike(scale));
    const scaled = mul(g, scale);
    const projected = sub(sub(scaled, mean(scaled)), mul(normal, mean(mul(scaled, normal))));
    return [div(projected, deviation), mul(g, normal), g];
  },
  Gather: (g, _, { inputs: [table, indices] }) => {
    const zeros = reshape(zerosLike(table), [0, -1]);
    const rows = reshape(g, [-1, sizeAlong(zeros, 1)]);
    return [reshape(sumRowsInto(zeros, indices, rows), table.shape)];
  },
  GatherElements: (g, _, { inputs: [x, indices], attributes }) => [
    scatterAdd(zerosLike(x), indices, g, Number(attributes.axis)),
  ],
  ScatterElements: (g, _, { inputs: [, indices], attributes }) => [
    g,
    null,
    gatherElements(g, indices, Number(attributes.axis)),
  ],
  TopK: (g, y, { inputs: [x] }) => {
    const indices = y.graph.value({ kind: "second", first: y }, "int64", y.shape);
    return [scatterAdd(zerosLike(x), cast(indices, "int32"), g, -1)];
  },
};

/** The gradient of the sum of `loss` with respect to each of `values`. */
export function gradients(loss: Value, values: readonly Value[]): Value[] {
  const path = ancestors([loss], inputsOf);
  const varying = new Set(values);
  for (const value of path) {
    const varies = inputsOf(value.source).some((input) => varying.has(input));
    if (varies && value.dtype === "float32") varying.add(value);
  }

  const found = new Map([[loss, add(zerosLike(loss), 1)]]);
  for (const value of path.reverse()) {
    const upstream = found.get(value);
    if (!upstream || !varying.has(value)) continue;
    const inputs = inputsOf(value.source);
    for (const [index, gradient] of inputGradients(value, upstream).entries()) {
      const input = inputs[index];
      if (!gradient || !varying.has(input)) continue;
      const [earlier, share] = [found.get(input), sumToShape(gradient, input.shape)];
      found.set(input, earlier ? add(earlier, share) : share);
    }
  }
  return values.map((value) => found.get(value) ?? zerosLike(value));
}

function inputsOf(source: Source): readonly Value[] {
  if (source.kind === "operation") return source.inputs;
  if (source.kind === "fused") return [source.value];
  return source.kind === "shortcut" ? [source.input] : [];
}

function inputGradients(value: Value, upstream: Value): (Value | null)[] {
  const { source } = value;
  if (source.kind === "shortcut") return [source.gradient(upstream)];
  if (source.kind === "fused") return [upstream];
  if (source.kind !== "operation") return [];
  return gradientRules[source.op]?.(upstream, value, source) ?? [];
}

/** Up to this many rows, a product with one-hot rows is faster than a scatter. */
const SMALL_TABLE = 256;

function sumRowsInto(zeros: Value, indices: Value, rows: Value): Value {
  const [count] = zeros.shape;
  if (typeof count === "number" && count <= SMALL_TABLE) {
    const all = zeros.graph.range(count, 1);
    return matmul(cast(equal(all, reshape(indices, [1, -1])), "float32"), rows);
  }
  const targets = expand(reshape(indices, [-1, 1]), [1, sizeAlong(zeros, 1)]);
  return scatterAdd(zeros, targets, rows, 0);
}

/** Undoes broadcasting. */
function sumToShape(gradient: Value, shape: readonly Dim[]): Value {
  let sum = gradient;
  while (sum.shape.length > shape.length) sum = reduceSum(sum, 0);
  for (const [axis, dim] of shape.entries()) {
    if (dim === 1 && sum.shape[axis] !== 1) sum = reduceSum(sum, axis, true);
  }
  return sum;
}

function zerosLike(x: Value): Value {
  const { graph, shape } = x;
  return shape.every((dim) => typeof dim === "number") ? expand(graph.scalar(0), shape) : mul(x, 0);
}

function asMatrix(x: Value): Value {
  return x.shape.length === 2 ? x : reshape(x, [-1, sizeAlong(x, -1)]);
}

/** Puts back the axis that a reduction dropped. */
function withAxis(reduced: Value, { attributes, details }: Operation): Value {
  return attributes.keepdims ? reduced : unsqueeze(reduced, details.axis ?? 0);
}

function sizeAlong({ shape }: Value, axis: number): number {
  const size = shape.at(axis);
  if (typeof size === "number") return size;
  throw new Error(`This gradient needs a static size along axis ${axis} of [${shape}].`);
}
