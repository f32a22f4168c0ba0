// Writes a graph as an ONNX file for other programs: every weight inside, and plain output names.

import proto from "onnx-proto";
import { encodeModel, onnxOutputName, onnxType } from "./encode.js";
import { dtypeOf, type Value } from "./graph.js";

const { ModelProto } = proto.onnx;

/** No output may have the name of an input. */
export function standaloneOnnx(outputs: Record<string, Value>): Uint8Array {
  const { bytes, constants } = encodeModel(outputs, "cpu");
  const model = ModelProto.decode(bytes);
  const graph = model.graph as proto.onnx.GraphProto;
  graph.input = graph.input.filter(({ name }) => !((name ?? "") in constants));
  for (const [name, { data, shape }] of Object.entries(constants)) {
    const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    graph.initializer.push({ name, dataType: onnxType[dtypeOf(data)], dims: shape, rawData });
  }
  graph.output = Object.entries(outputs).map(([name, { dtype, shape }]) => {
    graph.node.push({ opType: "Identity", input: [onnxOutputName(name)], output: [name] });
    const dim = shape.map((d) => (typeof d === "number" ? { dimValue: d } : { dimParam: d }));
    return { name, type: { tensorType: { elemType: onnxType[dtype], shape: { dim } } } };
  });
  return ModelProto.encode(model).finish();
}
