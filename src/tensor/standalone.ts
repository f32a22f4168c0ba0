// Writes a graph as an ONNX file for other programs: with its weights, and plain output names.

import proto from "onnx-proto";
import { encodeModel, onnxOutputName, onnxType } from "./encode.js";
import { dtypeOf, type TensorData, type Value } from "./graph.js";

const { ModelProto, TensorProto } = proto.onnx;

/** No output may have the name of an input. The caller writes the constant `beside` to a file of that name. */
export function standaloneOnnx(
  outputs: Record<string, Value>,
  beside?: { name: string; data: TensorData },
): Uint8Array {
  const { bytes, constants } = encodeModel(outputs, "cpu");
  const model = ModelProto.decode(bytes);
  const graph = model.graph as proto.onnx.GraphProto;
  graph.input = graph.input.filter(({ name }) => !((name ?? "") in constants));
  for (const [name, { data, shape }] of Object.entries(constants)) {
    const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    const content =
      data === beside?.data
        ? {
            dataLocation: TensorProto.DataLocation.EXTERNAL,
            externalData: [{ key: "location", value: beside.name }],
          }
        : { rawData };
    graph.initializer.push({ name, dataType: onnxType[dtypeOf(data)], dims: shape, ...content });
  }
  graph.output = Object.entries(outputs).map(([name, { dtype, shape }]) => {
    graph.node.push({ opType: "Identity", input: [onnxOutputName(name)], output: [name] });
    const dim = shape.map((d) => (typeof d === "number" ? { dimValue: d } : { dimParam: d }));
    return { name, type: { tensorType: { elemType: onnxType[dtype], shape: { dim } } } };
  });
  return ModelProto.encode(model).finish();
}
