// Runs graphs on WebGPU, and leaves on the device whatever the next run needs again.

import type * as ort from "onnxruntime-node";
import { exclusively } from "./device.js";
import { onDeviceLoss, unlessLost } from "./device-loss.js";
import { encodeModel, onnxOutputName } from "./encode.js";
import { GpuMemory } from "./gpu-memory.js";
import type { Tensor, Value } from "./graph.js";
import { loadRuntime, readOutputs, requireFeed, runtimeOptions } from "./runtime.js";

const open = new Set<WebGpuSession>();
let sharedMemory: GpuMemory | undefined;

onDeviceLoss(() => void releaseWebGpu());

/** Lets go of all that this thread holds on the device. */
export function releaseWebGpu(): Promise<void> {
  return exclusively(async () => {
    for (const session of open) await session.close();
  });
}

export async function compileForWebGpu(
  outputs: Record<string, Value>,
  carried: Record<string, Tensor>,
  threads?: number,
): Promise<WebGpuSession> {
  const runtime = await loadRuntime();
  sharedMemory ??= new GpuMemory(runtime);
  const memory = sharedMemory;
  const { bytes, constants } = encodeModel(outputs, "webgpu");
  const returned = Object.keys(outputs).filter((name) => !(name in carried));
  const options = runtimeOptions("webgpu", threads);
  if (Object.keys(carried).length > 0) {
    options.preferredOutputLocation = Object.fromEntries(
      Object.keys(carried).map((name) => [onnxOutputName(name), "gpu-buffer"]),
    );
  }
  return inTurn(async () => {
    const inner = await runtime.InferenceSession.create(bytes, options);
    const session = new WebGpuSession(inner, memory, { constants, carried, returned });
    open.add(session);
    return session;
  });
}

function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  return exclusively(() => unlessLost(work));
}

interface Ports {
  constants: Record<string, Tensor>;
  carried: Record<string, Tensor>;
  returned: string[];
}

/** The `Session` that `compile` returns on WebGPU. */
class WebGpuSession {
  /** What the last run gave for each carried tensor. */
  private readonly latest = new Map<string, ort.Tensor>();

  constructor(
    private readonly inner: ort.InferenceSession,
    private readonly memory: GpuMemory,
    private readonly ports: Ports,
  ) {}

  run(feeds: Record<string, Tensor>): Promise<Record<string, Tensor>> {
    const { constants, carried, returned } = this.ports;
    return inTurn(async () => {
      const inputs: Record<string, ort.Tensor> = {};
      for (const name of this.inner.inputNames) {
        const tensor = requireFeed(carried[name] ?? feeds[name] ?? constants[name], name);
        inputs[name] = this.latest.get(name) ?? (await this.memory.feed(tensor));
      }
      const results = await this.inner.run(inputs);
      for (const name in carried) {
        this.latest.get(name)?.dispose();
        this.latest.set(name, results[onnxOutputName(name)]);
      }
      return readOutputs(results, returned);
    });
  }

  sync(): Promise<void> {
    return inTurn(async () => {
      for (const [name, buffer] of this.latest) {
        this.ports.carried[name].data = await this.memory.download(buffer);
      }
    });
  }

  release(): Promise<void> {
    return exclusively(() => this.close());
  }

  async close(): Promise<void> {
    if (!open.delete(this)) return;
    for (const buffer of this.latest.values()) buffer.dispose();
    this.latest.clear();
    if (open.size === 0) await this.memory.clear();
    await this.inner.release();
  }
}
