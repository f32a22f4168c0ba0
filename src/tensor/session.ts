// Runs graphs. This is the only module that loads ONNX Runtime.

import type { InferenceSession } from "onnxruntime-node";
import { encodeModel, onnxOutputName } from "./encode.js";
import { dtypeOf, type Tensor, type TensorData, type Value } from "./graph.js";
import { disableRuntimeTelemetry } from "./telemetry.js";

export type { Tensor };

export interface SessionOptions {
  /** Threads that share the work of one operator. The default is 1. */
  threads?: number;
  device?: "cpu" | "webgpu";
}

export interface Session {
  /** Blocks the thread while it computes. Feeds that no output depends on are ignored. */
  run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>>;
  release(): Promise<void>;
}

export async function compile(
  outputs: Record<string, Value>,
  options: SessionOptions = {},
): Promise<Session> {
  disableRuntimeTelemetry();
  const ort = await import("onnxruntime-node");
  const { bytes, constants } = encodeModel(outputs, options.device !== "webgpu");
  const session = await ort.InferenceSession.create(bytes, runtimeOptions(options));
  const outputNames = Object.keys(outputs);
  return {
    async run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>> {
      const inputs = session.inputNames.map((name) => {
        const tensor = feeds[name] ?? constants[name];
        if (!tensor) throw new Error(`The input "${name}" was not fed.`);
        const { data, shape } = tensor;
        return [name, new ort.Tensor(dtypeOf(data), data, shape)];
      });
      const results = await session.run(Object.fromEntries(inputs));
      return Object.fromEntries(
        outputNames.map((name) => {
          const { data, dims } = results[onnxOutputName(name)];
          return [name, { data: data as TensorData, shape: [...dims] }];
        }),
      );
    },
    release: (): Promise<void> => session.release(),
  };
}

/** Compiles `outputs` for the length of `work`. */
export async function withSession<Result>(
  outputs: Record<string, Value>,
  options: SessionOptions,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const session = await compile(outputs, options);
  try {
    return await work(session);
  } finally {
    await session.release();
  }
}

export function floatsOf({ data }: Tensor): Float32Array {
  if (data instanceof Float32Array) return data;
  throw new Error(`Expected float32, not ${dtypeOf(data)}.`);
}

export function intsOf({ data }: Tensor): Int32Array {
  if (data instanceof Int32Array) return data;
  throw new Error(`Expected int32, not ${dtypeOf(data)}.`);
}

function runtimeOptions(options: SessionOptions): InferenceSession.SessionOptions {
  const { threads = 1, device = "cpu" } = options;
  return {
    executionProviders: [device],
    // Higher levels make FusedMatMul nodes, which WebGPU hands back to the CPU.
    graphOptimizationLevel: device === "webgpu" ? "basic" : "all",
    intraOpNumThreads: threads,
    // An idle thread that spins takes a core from the database and the event loop.
    extra: { session: { intra_op: { allow_spinning: "0" } } },
    logSeverityLevel: 3,
  };
}
