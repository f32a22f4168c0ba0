// Runs graphs, on the process's device unless another is named.

import { currentDevice, type Device } from "./device.js";
import { encodeModel } from "./encode.js";
import { dtypeOf, type Tensor, type Value } from "./graph.js";
import {
  loadRuntime,
  onAnotherThread,
  readOutputs,
  requireFeed,
  runtimeOptions,
} from "./runtime.js";
import { compileForWebGpu } from "./webgpu-session.js";

export interface SessionOptions {
  /** Threads that share the work of one operator. The default is 1. */
  threads?: number;
  device?: Device;
  /** The runtime then packs large weights once, and not in each run. That costs a copy of them. */
  embedsMatrices?: boolean;
  /** Inputs that are the same in every run, and so become part of the session. Not for WebGPU. */
  fixed?: Record<string, Tensor>;
  /** The thread goes on with other work while the runtime compiles. Not for WebGPU. */
  compilesAside?: boolean;
  /** State kept between runs: each is an input, which the output of the same name then replaces. */
  carried?: Record<string, Tensor>;
}

export interface Session {
  /** Blocks the thread while it computes. Feeds that no output depends on are ignored. */
  run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>>;
  /** Brings the carried tensors up to date. Until then, those of a GPU's session may be stale. */
  sync(): Promise<void>;
  release(): Promise<void>;
}

export async function compile(
  outputs: Record<string, Value>,
  options: SessionOptions = {},
): Promise<Session> {
  const { device = currentDevice(), threads, carried = {} } = options;
  if (device === "webgpu") return compileForWebGpu(outputs, carried, threads);
  const ort = await loadRuntime();
  const { bytes, constants } = encodeModel(outputs, device, options);
  const session = await ort.InferenceSession.create(bytes, {
    ...runtimeOptions(device, threads),
    ...(options.compilesAside && onAnotherThread),
  });
  const outputNames = Object.keys(outputs);
  return {
    async run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>> {
      const inputs: Record<string, InstanceType<typeof ort.Tensor>> = {};
      for (const name of session.inputNames) {
        const { data, shape } = requireFeed(carried[name] ?? feeds[name] ?? constants[name], name);
        inputs[name] = new ort.Tensor(dtypeOf(data), data, shape);
      }
      const results = readOutputs(await session.run(inputs), outputNames);
      for (const name in carried) {
        carried[name].data = results[name].data;
        delete results[name];
      }
      return results;
    },
    sync: async (): Promise<void> => {},
    release: (): Promise<void> => session.release(),
  };
}

/** Compiles `outputs`, and releases the session when `work` has ended. */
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

export function runOnce(
  outputs: Record<string, Value>,
  feeds: Record<string, Tensor> = {},
  options: SessionOptions = {},
): Promise<Record<string, Tensor>> {
  return withSession(outputs, options, (session) => session.run(feeds));
}

export function floatsOf({ data }: Tensor): Float32Array {
  if (data instanceof Float32Array) return data;
  throw new Error(`Expected float32, not ${dtypeOf(data)}.`);
}

export function intsOf({ data }: Tensor): Int32Array {
  if (data instanceof Int32Array) return data;
  throw new Error(`Expected int32, not ${dtypeOf(data)}.`);
}
