// A computation, written down but not run: values that know their operator, inputs and shape.

import type proto from "onnx-proto";

export type DType = "float32" | "int32" | "uint16" | "int8" | "bool" | "int64";

/** A size, or the name of one that is known only when the graph runs. */
export type Dim = number | string;

/** Booleans are bytes. */
export type TensorData =
  Float32Array | Int32Array | Uint16Array | Int8Array | Uint8Array | BigInt64Array;

export interface Tensor<Data extends TensorData = TensorData> {
  data: Data;
  shape: number[];
  /**
   * Given if many runs take this array. A GPU then keeps its copy for as long as the array lives,
   * so whoever writes to the array must give another version.
   */
  version?: number;
}

/** The ONNX operators in use. Each of them also runs on WebGPU. */
export type Op =
  | "Add"
  | "Sub"
  | "Mul"
  | "Div"
  | "Max"
  | "Min"
  | "Less"
  | "Equal"
  | "Where"
  | "Cast"
  | "Exp"
  | "Log"
  | "Sqrt"
  | "Relu"
  | "Tanh"
  | "MatMul"
  | "Transpose"
  | "Reshape"
  | "Unsqueeze"
  | "Expand"
  | "Concat"
  | "Slice"
  | "ReduceSum"
  | "ReduceMax"
  | "Softmax"
  | "LayerNormalization"
  | "Gather"
  | "GatherElements"
  | "ScatterElements"
  | "TopK";

export type Attributes = Record<string, number | number[] | string>;

/** How a value comes about. */
export type Source =
  | { kind: "input"; name: string }
  | { kind: "constant"; data: TensorData }
  | Operation
  | Spliced
  /** A second output of the operation that made `first`. */
  | { kind: "second"; first: Value }
  /** Equal to `value`, but differentiated by `gradient` and not through the steps that made it. */
  | { kind: "shortcut"; value: Value; input: Value; gradient: (upstream: Value) => Value }
  | Fused;

/** One result in two forms: WebGPU computes `value`, and other devices run the faster `op`. */
export interface Fused {
  kind: "fused";
  value: Value;
  op: Op | "LogSoftmax" | "Shape";
  inputs: Value[];
  attributes: Attributes;
}

/** A value that writes its own ONNX nodes, as a call of a foreign graph does. It has no gradient. */
export interface Spliced {
  kind: "spliced";
  inputs: Value[];
  write(file: FileParts, name: string, inputNames: string[]): void;
}

/** The parts of the ONNX file that is being written. */
export interface FileParts {
  node: proto.onnx.INodeProto[];
  initializer: proto.onnx.ITensorProto[];
  opsetImport: { domain: string; version: number }[];
}

export interface Operation {
  kind: "operation";
  op: Op;
  inputs: Value[];
  attributes: Attributes;
  /** The axis, start and so on, where ONNX takes them as inputs and a gradient needs them. */
  details: { axis?: number; start?: number };
}

export interface Value {
  readonly graph: Graph;
  /** Greater than the ID of every value that this one is made from. */
  readonly id: number;
  readonly dtype: DType;
  readonly shape: readonly Dim[];
  readonly source: Source;
}

export class Graph {
  private count = 0;
  private readonly inputNames = new Set<string>();

  input(name: string, dtype: DType, shape: readonly Dim[]): Value {
    if (this.inputNames.has(name)) throw new Error(`The graph already has an input "${name}".`);
    this.inputNames.add(name);
    return this.value({ kind: "input", name }, dtype, shape);
  }

  constant(data: TensorData, shape: readonly number[] = [data.length]): Value {
    if (data.length !== sizeOf(shape)) {
      throw new Error(`${data.length} numbers do not fill the shape [${shape}].`);
    }
    return this.value({ kind: "constant", data }, dtypeOf(data), shape);
  }

  /** The int32 numbers 0, 1, 2 and so on, in this shape. */
  range(...shape: number[]): Value {
    return this.constant(Int32Array.from(Array(sizeOf(shape)).keys()), shape);
  }

  scalar(number: number, dtype: DType = "float32"): Value {
    if (dtype === "int64") return this.constant(BigInt64Array.of(BigInt(number)), []);
    const array = {
      float32: Float32Array,
      int32: Int32Array,
      uint16: Uint16Array,
      int8: Int8Array,
      bool: Uint8Array,
    }[dtype];
    return this.constant(new array([number]), []);
  }

  /** Only the operators in this folder call this. Models call the operators. */
  value(source: Source, dtype: DType, shape: readonly Dim[]): Value {
    return { graph: this, id: this.count++, dtype, shape, source };
  }
}

export function vectorOf<Data extends TensorData>(data: Data): Tensor<Data> {
  return { data, shape: [data.length] };
}

export function dtypeOf(data: TensorData): DType {
  if (data instanceof Float32Array) return "float32";
  if (data instanceof Int32Array) return "int32";
  if (data instanceof Uint16Array) return "uint16";
  if (data instanceof Int8Array) return "int8";
  return data instanceof Uint8Array ? "bool" : "int64";
}

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, dim) => size * dim, 1);
}

export function staticShape({ shape }: Value): number[] {
  const sizes = shape.filter((dim) => typeof dim === "number");
  if (sizes.length < shape.length) throw new Error(`The shape [${shape}] must be static here.`);
  return sizes;
}

/** The roots and all that `parentsOf` leads to from them, each value after its parents. */
export function ancestors(
  roots: readonly Value[],
  parentsOf: (source: Source) => readonly Value[],
): Value[] {
  const found = new Set(roots);
  for (const value of found) for (const parent of parentsOf(value.source)) found.add(parent);
  return [...found].sort((a, b) => a.id - b.id);
}
