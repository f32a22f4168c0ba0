// Reads an ONNX file that another program wrote, into a form that can be spliced into a graph.

import { createHash } from "node:crypto";
import proto from "onnx-proto";
import { InputError } from "../errors.js";
import type { Dim } from "./graph.js";

const { AttributeProto, ModelProto, TensorProto } = proto.onnx;
type Node = proto.onnx.INodeProto;

export interface Port {
  name: string;
  /** ONNX's number for the type, and its name, such as "int64" or "float". */
  elemType: number;
  typeName: string;
  shape: Dim[];
}

export interface ForeignGraph {
  opsets: { domain: string; version: number }[];
  inputs: Port[];
  outputs: Port[];
  nodes: Node[];
  /** By the name that the nodes use. Each tensor is named for its content, so equal ones are shared. */
  weights: Map<string, proto.onnx.ITensorProto>;
}

const oldestOpset = 13;

export function readOnnx(bytes: Uint8Array, fileName: string): ForeignGraph {
  const { graph, opsetImport } = decode(bytes, fileName);
  const opsets = opsetImport.map(({ domain, version }) => ({
    domain: domain === "ai.onnx" ? "" : (domain ?? ""),
    version: Number(version),
  }));
  const opset = opsets.find(({ domain }) => domain === "")?.version ?? 0;
  if (opset < oldestOpset) {
    throw new InputError(
      `${fileName} has opset ${opset}. Export it with opset ${oldestOpset} or later.`,
    );
  }
  const outside = graph.initializer?.find(({ externalData }) => externalData?.length);
  if (outside) {
    throw new InputError(
      `${fileName} keeps the weight "${outside.name}" in another file. Export it as one file, of less than 2 GB.`,
    );
  }
  const weights = weightsOf(graph);
  return {
    opsets,
    inputs: (graph.input ?? []).map(portOf).filter(({ name }) => !weights.has(name)),
    outputs: (graph.output ?? []).map(portOf),
    nodes: opset < 18 ? operationsOf(graph).flatMap(toOpset18) : operationsOf(graph),
    weights,
  };
}

/** What a graph does when the input `condition` of its If nodes is known, without unread inputs. */
export function branchOf(whole: ForeignGraph, condition: string, isTrue: boolean): ForeignGraph {
  const weights = new Map(whole.weights);
  const nodes = whole.nodes.flatMap((node): Node[] => {
    const wanted = isTrue ? "then_branch" : "else_branch";
    const branch = node.attribute?.find(({ name }) => name === wanted)?.g;
    if (node.input?.[0] !== condition || !branch) return [node];
    for (const [name, tensor] of weightsOf(branch)) weights.set(name, tensor);
    const links = (branch.output ?? []).flatMap(({ name }, at) => {
      const [from, to] = [name ?? "", node.output?.[at] ?? ""];
      return from === to ? [] : { opType: "Identity", input: [from], output: [to] };
    });
    return [...operationsOf(branch), ...links];
  });
  const read = new Set(nodes.flatMap(namesReadBy));
  return {
    ...whole,
    nodes,
    inputs: whole.inputs.filter(({ name }) => read.has(name)),
    weights: new Map([...weights].filter(([name]) => read.has(name))),
  };
}

export function withSubgraphs(
  node: Node,
  change: (graph: proto.onnx.IGraphProto) => proto.onnx.IGraphProto,
): Node {
  const attribute = node.attribute?.map((own) => (own.g ? { ...own, g: change(own.g) } : own));
  return { ...node, attribute };
}

function decode(
  bytes: Uint8Array,
  fileName: string,
): { graph: proto.onnx.IGraphProto; opsetImport: proto.onnx.IOperatorSetIdProto[] } {
  const message = `${fileName} is not an ONNX file, or is cut short. Export it again.`;
  let model: proto.onnx.ModelProto;
  try {
    model = ModelProto.decode(bytes);
  } catch (cause) {
    throw new InputError(message, { cause });
  }
  if (!model.graph) throw new InputError(message);
  return { graph: model.graph, opsetImport: model.opsetImport };
}

function portOf({ name, type }: proto.onnx.IValueInfoProto): Port {
  const elemType = type?.tensorType?.elemType ?? 0;
  const typeName = Object.entries(TensorProto.DataType).find(([, own]) => own === elemType)?.[0];
  const dims = type?.tensorType?.shape?.dim ?? [];
  return {
    name: name ?? "",
    elemType,
    typeName: typeName?.toLowerCase() ?? `type ${elemType}`,
    shape: dims.map(({ dimValue, dimParam }) => Number(dimValue) || dimParam || "?"),
  };
}

/** Constant nodes count too: they are a third of an export, and every call would repeat them. */
function weightsOf({ initializer, node }: proto.onnx.IGraphProto): ForeignGraph["weights"] {
  const constants = (node ?? []).flatMap((own) => {
    const tensor = constantOf(own);
    return tensor ? { ...tensor, name: own.output?.[0] } : [];
  });
  return new Map(
    [...(initializer ?? []), ...constants].map((tensor) => {
      const content = TensorProto.encode({ ...tensor, name: "" }).finish();
      const name = `weight:${createHash("sha256").update(content).digest("base64url")}`;
      return [tensor.name ?? "", { ...tensor, name }];
    }),
  );
}

function constantOf({ opType, attribute }: Node): proto.onnx.ITensorProto | null | undefined {
  return opType === "Constant" ? attribute?.[0].t : undefined;
}

function operationsOf({ node }: proto.onnx.IGraphProto): Node[] {
  return (node ?? []).filter((own) => !constantOf(own));
}

function namesReadBy({ input, attribute }: Node): string[] {
  const inner = (attribute ?? []).flatMap(({ g }) => g?.node ?? []);
  return [...(input ?? []), ...inner.flatMap(namesReadBy)];
}

/** Since opset 13, two forms were dropped: a reduction's axes as an attribute, and a bare Split. */
function toOpset18(old: Node): Node[] {
  const { INT, INTS } = AttributeProto.AttributeType;
  const node = withSubgraphs(old, (graph) => ({ ...graph, node: graph.node?.flatMap(toOpset18) }));
  const [input, output, attribute] = [node.input ?? [], node.output ?? [], node.attribute ?? []];
  if (node.opType === "Split" && !input[1]) {
    const count = { name: "num_outputs", type: INT, i: output.length };
    return [{ ...node, attribute: [...attribute, count] }];
  }
  const axes = attribute.find(({ name }) => name === "axes");
  if (!node.opType?.startsWith("Reduce") || !axes) return [node];
  const name = `${output[0]}:axes`;
  const value = { name: "value_ints", type: INTS, ints: axes.ints };
  return [
    { opType: "Constant", output: [name], attribute: [value] },
    { ...node, input: [input[0], name], attribute: attribute.filter((own) => own !== axes) },
  ];
}
