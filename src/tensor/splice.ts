// Calls a foreign graph from one of ours, by copying its nodes in. All copies share its weights.

import proto from "onnx-proto";
import type { Dim, FileParts, Spliced, Value } from "./graph.js";
import { type ForeignGraph, withSubgraphs } from "./onnx-file.js";

type Node = proto.onnx.INodeProto;
type Rename = (name: string) => string;

/**
 * Takes each input from `feeds`, cast to the type that the foreign graph declares, and gives a
 * function that reads a float32 output by its name.
 */
export function splice(
  foreign: ForeignGraph,
  feeds: Record<string, Value>,
): (output: string, shape: readonly Dim[]) => Value {
  const inputs = foreign.inputs.map(({ name }) => feeds[name]);
  const { graph } = inputs[0];
  const write: Spliced["write"] = (...args) => writeCall(foreign, ...args);
  const call = graph.value({ kind: "spliced", inputs, write }, "float32", []);
  return (output, shape) => {
    const link: Spliced["write"] = ({ node }, name, [callName]) => {
      node.push({ opType: "Identity", input: [`${callName}/${output}`], output: [name] });
    };
    return graph.value({ kind: "spliced", inputs: [call], write: link }, "float32", shape);
  };
}

function writeCall(
  { opsets, inputs, nodes, weights }: ForeignGraph,
  file: FileParts,
  callName: string,
  inputNames: string[],
): void {
  for (const { domain, version } of opsets) {
    const known = file.opsetImport.find((opset) => opset.domain === domain);
    if (known) known.version = Math.max(known.version, version);
    else file.opsetImport.push({ domain, version });
  }
  const written = new Set(file.initializer.map(({ name }) => name));
  for (const tensor of weights.values()) {
    if (!written.has(tensor.name)) file.initializer.push(tensor);
    written.add(tensor.name);
  }
  // An empty name stands for an optional input that is left out.
  const rename: Rename = (name) => name && (weights.get(name)?.name ?? `${callName}/${name}`);
  inputs.forEach(({ name, elemType }, at) => {
    const to = { name: "to", type: proto.onnx.AttributeProto.AttributeType.INT, i: elemType };
    const [input, output] = [[inputNames[at]], [rename(name)]];
    file.node.push({ opType: "Cast", input, output, attribute: [to] });
  });
  for (const node of nodes) file.node.push(renamed(node, rename));
}

function renamed(node: Node, rename: Rename): Node {
  const named = <Part extends { name?: string | null }>(part: Part): Part => ({
    ...part,
    name: rename(part.name ?? ""),
  });
  return {
    ...withSubgraphs(node, (graph) => ({
      name: graph.name,
      node: graph.node?.map((inner) => renamed(inner, rename)),
      input: graph.input?.map(named),
      output: graph.output?.map(named),
      initializer: graph.initializer?.map(named),
    })),
    name: node.name && rename(node.name),
    input: node.input?.map(rename),
    output: node.output?.map(rename),
  };
}
