// Writes the part of a graph that some outputs need as an ONNX file.

import proto from "onnx-proto";
import type { Device } from "./device.js";
import {
  type Attributes,
  ancestors,
  type DType,
  type Source,
  type Tensor,
  type TensorData,
  type Value,
} from "./graph.js";

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;

const IR_VERSION = 8;
const OPSET = 18;

export const onnxType: Record<DType, number> = {
  float32: TensorProto.DataType.FLOAT,
  int32: TensorProto.DataType.INT32,
  uint16: TensorProto.DataType.UINT16,
  int8: TensorProto.DataType.INT8,
  bool: TensorProto.DataType.BOOL,
  int64: TensorProto.DataType.INT64,
};

/** An output may have the name of an input, as a weight does before and after a step. */
export function onnxOutputName(name: string): string {
  return `output:${name}`;
}

// A larger constant is fed to each run, which copies nothing, so that graphs can share it. CUDA
// would copy it, and keeps on the device only what is embedded.
const [mostEmbeddedBytes, mostMatrixBytes] = [2 ** 20, 2 ** 24];

export function encodeModel(
  outputs: Record<string, Value>,
  device: Device,
  {
    embedsMatrices = false,
    fixed = {},
  }: { embedsMatrices?: boolean; fixed?: Record<string, Tensor> } = {},
): { bytes: Uint8Array; constants: Record<string, Tensor> } {
  const isForWebGpu = device === "webgpu";
  const values = ancestors(Object.values(outputs), (source) => computedFrom(source, isForWebGpu));
  const tables = new Set(
    values.flatMap(({ source }) =>
      source.kind === "operation" && source.op === "Gather" ? source.inputs[0] : [],
    ),
  );
  const mostBytesOf = (constant: Value): number => {
    if (device === "cuda") return Infinity;
    return embedsMatrices && !tables.has(constant) ? mostMatrixBytes : mostEmbeddedBytes;
  };
  // Shaders have no integers of 8 or 16 bits.
  const typeOf = ({ dtype }: Value): number =>
    onnxType[isForWebGpu && (dtype === "uint16" || dtype === "int8") ? "int32" : dtype];
  const constants: Record<string, Tensor> = {};
  const input: proto.onnx.IValueInfoProto[] = [];
  const output: proto.onnx.IValueInfoProto[] = [];
  const initializer: proto.onnx.ITensorProto[] = [];
  const node: proto.onnx.INodeProto[] = [];
  const opsetImport = [{ domain: "", version: OPSET }];

  for (const value of values) {
    const { source, shape } = value;
    const [name, elemType] = [nameOf(value), typeOf(value)];
    if (source.kind === "constant" && source.data.byteLength > mostBytesOf(value)) {
      constants[name] = { data: source.data, shape: shape.map(Number), version: 0 };
    }
    if (source.kind === "input" && name in fixed) {
      const { data, shape: dims } = fixed[name];
      initializer.push({ name, dataType: elemType, dims, rawData: bytesOf(data) });
    } else if (source.kind === "input" || name in constants) {
      const dim = shape.map((d) => (typeof d === "number" ? { dimValue: d } : { dimParam: d }));
      input.push({ name, type: { tensorType: { elemType, shape: { dim } } } });
    } else if (source.kind === "constant") {
      const isWidened = elemType !== onnxType[value.dtype];
      const data = isWidened ? new Int32Array(source.data as Uint16Array) : source.data;
      initializer.push({
        name,
        dataType: elemType,
        dims: shape.map(Number),
        rawData: bytesOf(data),
      });
    } else if (source.kind === "spliced") {
      source.write({ node, initializer, opsetImport }, name, source.inputs.map(nameOf));
    } else if (source.kind === "fused" && isForWebGpu) {
      node.push({ opType: "Identity", input: [nameOf(source.value)], output: [name] });
    } else if (source.kind === "operation" || source.kind === "fused") {
      node.push({
        opType: source.op,
        input: source.inputs.map(nameOf),
        output: source.op === "TopK" ? [name, secondNameOf(value)] : [name],
        attribute: encodeAttributes(source.attributes),
      });
    }
  }
  for (const [key, value] of Object.entries(outputs)) {
    const name = onnxOutputName(key);
    node.push({ opType: "Identity", input: [nameOf(value)], output: [name] });
    output.push({ name, type: { tensorType: { elemType: typeOf(value) } } });
  }
  const bytes = ModelProto.encode({
    irVersion: IR_VERSION,
    opsetImport,
    graph: { name: "espalier", input, output, initializer, node },
  }).finish();
  return { bytes, constants };
}

function bytesOf({ buffer, byteOffset, byteLength }: TensorData): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function computedFrom(source: Source, isForWebGpu: boolean): readonly Value[] {
  if (source.kind === "fused") return isForWebGpu ? [source.value] : source.inputs;
  if (source.kind === "operation" || source.kind === "spliced") return source.inputs;
  if (source.kind === "second") return [source.first];
  return source.kind === "shortcut" ? [source.value] : [];
}

function nameOf({ id, source }: Value): string {
  if (source.kind === "input") return source.name;
  if (source.kind === "second") return secondNameOf(source.first);
  return source.kind === "shortcut" ? nameOf(source.value) : `#${id}`;
}

function secondNameOf(first: Value): string {
  return `${nameOf(first)}.second`;
}

function encodeAttributes(attributes: Attributes): proto.onnx.IAttributeProto[] {
  const { INT, INTS, STRING } = AttributeProto.AttributeType;
  return Object.entries(attributes).map(([name, value]) => {
    if (typeof value === "string") return { name, type: STRING, s: Buffer.from(value) };
    return Array.isArray(value) ? { name, type: INTS, ints: value } : { name, type: INT, i: value };
  });
}
