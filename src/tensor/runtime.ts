// Opens ONNX files. This is the only module that loads ONNX Runtime.

import type * as ort from "onnxruntime-node";
import { InputError } from "../errors.js";
import type { Device } from "./device.js";
import { onnxOutputName } from "./encode.js";
import type { Tensor, TensorData } from "./graph.js";
import { disableRuntimeTelemetry } from "./telemetry.js";

export type Runtime = typeof ort;

/** Those for which its package has a library. */
export const platforms = ["linux x64", "linux arm64", "darwin arm64", "win32 x64", "win32 arm64"];

export async function loadRuntime(): Promise<Runtime> {
  const platform = `${process.platform} ${process.arch}`;
  if (!platforms.includes(platform)) {
    throw new InputError(
      `ONNX Runtime, which runs the models, has no build for ${platform}, so use Linux or Windows on x64 or arm64, a Mac with Apple silicon and its own Node, or a Linux container.`,
    );
  }
  disableRuntimeTelemetry();
  const runtime = await import("onnxruntime-node").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ERR_DLOPEN_FAILED" || process.platform !== "linux") throw error;
    throw new InputError(
      `ONNX Runtime, which runs the models, cannot be loaded (${error.message}). It needs a Linux with glibc, such as Debian, and not Alpine.`,
    );
  });
  // On CUDA it would warn of harmless things in an imported model, once for each level.
  runtime.env.logLevel = "error";
  return runtime;
}

export function runtimeOptions(device: Device, threads = 1): ort.InferenceSession.SessionOptions {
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

/**
 * The binding compiles on the calling thread, unless it has this callback to serve meanwhile. No graph
 * of ours has a node that calls it.
 */
export const onAnotherThread: ort.InferenceSession.SessionOptions = {
  epContextDataRead: { callback: () => new Uint8Array(), maxDataSize: 1 },
};

export function requireFeed(tensor: Tensor | undefined, name: string): Tensor {
  if (!tensor) throw new Error(`The input "${name}" was not fed.`);
  return tensor;
}

export function readOutputs(
  results: ort.InferenceSession.ReturnType,
  names: readonly string[],
): Record<string, Tensor> {
  return Object.fromEntries(
    names.map((name) => {
      const { data, dims } = results[onnxOutputName(name)];
      return [name, { data: data as TensorData, shape: [...dims] }];
    }),
  );
}
