// The operators that models are written in. Those with two or more operands broadcast.

import { onnxType } from "./encode.js";
import type { Attributes, Dim, DType, Fused, Op, Operation, Value } from "./graph.js";
import { broadcastShapes, inferDim, resolveAxis } from "./shapes.js";

/** A number becomes a scalar of the other operand's type. */
export type Operand = Value | number;

interface Details {
  dtype?: DType;
  attributes?: Attributes;
  details?: Operation["details"];
}

function operation(op: Op, inputs: Value[], shape: readonly Dim[], more: Details = {}): Value {
  const { dtype = inputs[0].dtype, attributes = {}, details = {} } = more;
  const source: Operation = { kind: "operation", op, inputs, attributes, details };
  return inputs[0].graph.value(source, dtype, shape);
}

function fused(value: Value, op: Fused["op"], inputs: Value[], attributes: Attributes = {}): Value {
  const source: Fused = { kind: "fused", value, op, inputs, attributes };
  return value.graph.value(source, value.dtype, value.shape);
}

/** ONNX takes shapes and axes as int64 inputs. */
function integers({ graph }: Value, numbers: readonly number[]): Value {
  return graph.constant(BigInt64Array.from(numbers, BigInt));
}

function pair(a: Operand, b: Operand): [Value, Value] {
  if (typeof a === "number") {
    if (typeof b === "number") throw new Error("One of the two operands must be a Value.");
    return [b.graph.scalar(a, b.dtype), b];
  }
  if (typeof b === "number") return [a, a.graph.scalar(b, a.dtype)];
  if (a.dtype !== b.dtype) throw new Error(`The types ${a.dtype} and ${b.dtype} differ.`);
  return [a, b];
}

function binary(op: Op, dtype?: DType): (a: Operand, b: Operand) => Value {
  return (a: Operand, b: Operand): Value => {
    const [left, right] = pair(a, b);
    return operation(op, [left, right], broadcastShapes(left.shape, right.shape), { dtype });
  };
}

function unary(op: Op): (x: Value) => Value {
  return (x: Value): Value => operation(op, [x], x.shape);
}

export const add = binary("Add");
export const sub = binary("Sub");
export const mul = binary("Mul");
/** On int32 it rounds toward zero. */
export const div = binary("Div");
export const max = binary("Max");
export const min = binary("Min");
export const less = binary("Less", "bool");
export const equal = binary("Equal", "bool");
export const exp = unary("Exp");
export const log = unary("Log");
export const sqrt = unary("Sqrt");
export const relu = unary("Relu");
export const tanh = unary("Tanh");

/** Two plain numbers give float32. */
export function where(condition: Value, ifTrue: Operand, ifFalse: Operand): Value {
  const isPlain = typeof ifTrue === "number" && typeof ifFalse === "number";
  const [a, b] = pair(isPlain ? condition.graph.scalar(ifTrue) : ifTrue, ifFalse);
  const shape = broadcastShapes(condition.shape, broadcastShapes(a.shape, b.shape));
  return operation("Where", [condition, a, b], shape, { dtype: a.dtype });
}

/** WebGPU has no cast to int64. */
export function cast(x: Value, dtype: Exclude<DType, "int64">): Value {
  return operation("Cast", [x], x.shape, { dtype, attributes: { to: onnxType[dtype] } });
}

/** [..., m, k] times [..., k, n]. */
export function matmul(a: Value, b: Value): Value {
  const [[m, k], [inner, n]] = [a.shape.slice(-2), b.shape.slice(-2)];
  if (k !== inner || n === undefined) {
    throw new Error(`Cannot multiply [${a.shape}] by [${b.shape}].`);
  }
  const leading = broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2));
  // CUDA pairs two stacks of as many matrices one by one, even where each should repeat for the other.
  const repeats = ({ shape }: Value): boolean =>
    leading.some((dim, at) => dim !== 1 && (shape.at(at - leading.length - 2) ?? 1) === 1);
  const whole =
    repeats(a) && repeats(b) ? expand(a, [...b.shape.slice(0, -2).map(fixedSize), 1, 1]) : a;
  return operation("MatMul", [whole, b], [...leading, m, n]);
}

function fixedSize(dim: Dim): number {
  if (typeof dim === "number") return dim;
  throw new Error(`Cannot repeat a matrix along the axis "${dim}", whose size is not fixed.`);
}

/** With no order given, swaps the last two axes. */
export function transpose(x: Value, order?: number[]): Value {
  const rank = x.shape.length;
  const perm = order ?? [...x.shape.slice(0, -2).keys(), rank - 1, rank - 2];
  const shape = perm.map((axis) => x.shape[axis]);
  return operation("Transpose", [x], shape, { attributes: { perm } });
}

/**
 * A 0, or the name that the axis has, keeps its size. One other size may be left to the run: as
 * -1, or as a new name.
 */
export function reshape(x: Value, to: readonly Dim[]): Value {
  const kept = to.map((dim, axis) => (dim === 0 ? x.shape[axis] : dim));
  const target = kept.map((dim, axis) => {
    if (typeof dim === "number") return dim;
    return dim === x.shape[axis] ? 0 : -1;
  });
  if (target.indexOf(-1) !== target.lastIndexOf(-1)) {
    throw new Error(`Reshaping [${x.shape}] to [${to}] leaves more than one size unknown.`);
  }
  const shape = kept.map((dim) => (dim === -1 ? inferDim(x.shape, kept) : dim));
  return operation("Reshape", [x, integers(x, target)], shape);
}

export function unsqueeze(x: Value, axis: number): Value {
  const at = resolveAxis(axis, x.shape.length + 1);
  return operation("Unsqueeze", [x, integers(x, [at])], x.shape.toSpliced(at, 0, 1));
}

export function expand(x: Value, shape: readonly number[]): Value {
  return operation("Expand", [x, integers(x, shape)], broadcastShapes(x.shape, shape));
}

export function concat(parts: Value[], axis: number): Value {
  const at = resolveAxis(axis, parts[0].shape.length);
  const size = parts
    .map((part) => part.shape[at])
    .reduce((a, b) => (typeof a === "number" && typeof b === "number" ? a + b : `${a}+${b}`));
  return operation("Concat", parts, parts[0].shape.with(at, size), { attributes: { axis: at } });
}

/** From `start` up to `end`, neither negative nor past the axis. WebGPU slices only floats. */
export function slice(x: Value, axis: number, start: number, end: number): Value {
  const at = resolveAxis(axis, x.shape.length);
  const inputs = [x, integers(x, [start]), integers(x, [end]), integers(x, [at])];
  const details = { axis: at, start };
  return operation("Slice", inputs, x.shape.with(at, end - start), { details });
}

/** The end of a vector, as long as `count` (int32 [1]) says when the graph runs. It has no gradient. */
export function tail(vector: Value, count: Value, dim: Dim): Value {
  const end = vector.graph.constant(Int32Array.of(2 ** 31 - 1));
  return operation("Slice", [vector, mul(count, -1), end], [dim]);
}

function reduction(op: Op): (x: Value, axis: number, keepDims?: boolean) => Value {
  return (x: Value, axis: number, keepDims = false): Value => {
    const at = resolveAxis(axis, x.shape.length);
    const shape = keepDims ? x.shape.with(at, 1) : x.shape.toSpliced(at, 1);
    const more = { attributes: { keepdims: Number(keepDims) }, details: { axis: at } };
    return operation(op, [x, integers(x, [at])], shape, more);
  };
}

export const reduceSum = reduction("ReduceSum");
export const reduceMax = reduction("ReduceMax");

/** Over the last axis. */
export const softmax = unary("Softmax");

/** Over the last axis, which is kept with size 1. */
export function logSumExp(x: Value): Value {
  // The largest probability is exp(largest logit) over the sum, and cannot underflow.
  const probabilities = softmax(x);
  const value = sub(reduceMax(x, -1, true), log(reduceMax(probabilities, -1, true)));
  const gradient = (upstream: Value): Value => mul(probabilities, upstream);
  return x.graph.value({ kind: "shortcut", value, input: x, gradient }, x.dtype, value.shape);
}

/** Over the last axis. ONNX's own LogSoftmax does not run on WebGPU. */
export function logSoftmax(x: Value): Value {
  return fused(sub(x, logSumExp(x)), "LogSoftmax", [x]);
}

/** Equal to `x`, but no gradient flows back through it. */
export function stopGradient(x: Value): Value {
  const { graph, dtype, shape } = x;
  const gradient = (upstream: Value): Value => upstream;
  const input = graph.scalar(0);
  return graph.value({ kind: "shortcut", value: x, input, gradient }, dtype, shape);
}

/** ONNX's default, which the gradient has to match. */
export const LAYER_NORM_EPSILON = 1e-5;

/** Mean 0 and variance 1 over the last axis, then `scale` and `bias`, each [last axis]. */
export function layerNorm(x: Value, scale: Value, bias: Value): Value {
  return operation("LayerNormalization", [x, scale, bias], x.shape);
}

/** Rows of `table`: the shape of `indices`, then that of a row. */
export function gather(table: Value, indices: Value): Value {
  return operation("Gather", [table, indices], [...indices.shape, ...table.shape.slice(1)]);
}

/** As gather, from a vector. On the CPU, Gather costs several times as much for each element. */
export function lookUp(vector: Value, indices: Value): Value {
  const value = gather(vector, indices);
  const flat = reshape(indices, [-1]);
  const picked = operation("GatherElements", [vector, flat], flat.shape);
  const shape = fused(integers(indices, []), "Shape", [indices]);
  return fused(value, "Reshape", [picked, shape]);
}

const FLOAT_EXACT_UP_TO = 2 ** 24;

/**
 * One element of `x` for each index, which replaces its own position along `axis`. WebGPU does it
 * for floats alone, so there integers go as two floats, or as one if they are known to be small.
 */
export function gatherElements(x: Value, indices: Value, axis: number, largest = Infinity): Value {
  const attributes = { axis: resolveAxis(axis, x.shape.length) };
  const pick = (from: Value): Value =>
    operation("GatherElements", [from, indices], indices.shape, { attributes });
  if (x.dtype !== "int32") return pick(x);

  const asFloats = (part: Value): Value => cast(pick(cast(part, "float32")), "int32");
  const inTwo = (high: Value): Value =>
    add(mul(asFloats(high), FLOAT_EXACT_UP_TO), asFloats(sub(x, mul(high, FLOAT_EXACT_UP_TO))));
  const value = largest <= FLOAT_EXACT_UP_TO ? asFloats(x) : inTwo(div(x, FLOAT_EXACT_UP_TO));
  return fused(value, "GatherElements", [x, indices], attributes);
}

/** Adds each update where gatherElements would read it. Repeated indices add up. */
export function scatterAdd(x: Value, indices: Value, updates: Value, axis: number): Value {
  // Not ScatterND, which loses updates to a repeated index on two threads.
  const attributes = { axis: resolveAxis(axis, x.shape.length), reduction: "add" };
  return operation("ScatterElements", [x, indices, updates], x.shape, { attributes });
}

/**
 * The `k` (int64 [1]) largest along the last axis, best first, and their int32 indices. The new
 * last axis has size `dim`. WebGPU cannot cast the indices from int64, so it looks them up in
 * `positions`: int32 0, 1, 2 and on, at least as many as the axis is long. Without those, the
 * indices of an axis that is not static go through the CPU.
 */
export function topK(
  x: Value,
  k: Value,
  dim: Dim,
  positions = positionsAlong(x),
): { values: Value; indices: Value } {
  const values = operation("TopK", [x, k], x.shape.with(-1, dim));
  const wide = x.graph.value({ kind: "second", first: values }, "int64", values.shape);
  const indices = positions
    ? fused(gather(positions, wide), "Cast", [wide], { to: onnxType.int32 })
    : cast(wide, "int32");
  return { values, indices };
}

function positionsAlong({ graph, shape }: Value): Value | undefined {
  const size = shape.at(-1);
  return typeof size === "number" ? graph.range(size) : undefined;
}
