// The WebGPU copies of arrays that outlive a run. Call it only in this thread's turn on the device.

import type * as ort from "onnxruntime-node";
import { exclusively } from "./device.js";
import { encodeModel, onnxOutputName } from "./encode.js";
import { type DType, dtypeOf, Graph, type Tensor, type TensorData } from "./graph.js";
import { type Runtime, runtimeOptions } from "./runtime.js";

interface Copy {
  buffer: ort.Tensor;
  version: number;
}

export class GpuMemory {
  private copies = new WeakMap<TensorData, Copy>();
  private readonly buffers = new Set<ort.Tensor>();
  private readonly movers = new Map<string, ort.InferenceSession>();
  private readonly collected = new FinalizationRegistry<ort.Tensor>(
    (buffer) => void exclusively(async () => this.free(buffer)),
  );

  constructor(private readonly runtime: Runtime) {}

  /** A tensor with a version is uploaded once for each version. Others are sent with every run. */
  async feed({ data, shape, version }: Tensor): Promise<ort.Tensor> {
    if (version === undefined || data.length === 0) return this.onHost(data, shape);
    let copy = this.copies.get(data);
    if (copy?.version !== version) {
      if (copy) this.free(copy.buffer);
      this.copies.delete(data);
      copy = { buffer: await this.upload(data), version };
      this.copies.set(data, copy);
      this.buffers.add(copy.buffer);
      this.collected.register(data, copy.buffer, copy.buffer);
    }
    return this.view(copy.buffer, shape);
  }

  async download(buffer: ort.Tensor): Promise<TensorData> {
    return (await this.move(this.view(buffer, [buffer.size]), "cpu")).data as TensorData;
  }

  async clear(): Promise<void> {
    for (const buffer of this.buffers) this.free(buffer);
    this.copies = new WeakMap();
    for (const mover of this.movers.values()) await mover.release();
    this.movers.clear();
  }

  private free(buffer: ort.Tensor): void {
    this.collected.unregister(buffer);
    if (this.buffers.delete(buffer)) buffer.dispose();
  }

  /** Shaders have no integers of 8 or 16 bits. */
  private onHost(data: TensorData, shape: number[]): ort.Tensor {
    const isNarrow = data instanceof Uint16Array || data instanceof Int8Array;
    const wide = isNarrow ? new Int32Array(data) : data;
    return new this.runtime.Tensor(dtypeOf(wide), wide, shape);
  }

  private upload(data: TensorData): Promise<ort.Tensor> {
    return this.move(this.onHost(data, [data.length]), "gpu-buffer");
  }

  /** The runtime moves a tensor only to or from a graph, here one that does nothing. */
  private async move(flat: ort.Tensor, to: "gpu-buffer" | "cpu"): Promise<ort.Tensor> {
    const key = `${flat.type} to ${to}`;
    let mover = this.movers.get(key);
    if (!mover) {
      const moved = new Graph().input("moved", flat.type as DType, ["size"]);
      mover = await this.runtime.InferenceSession.create(encodeModel({ moved }, "webgpu").bytes, {
        ...runtimeOptions("webgpu"),
        preferredOutputLocation: to,
      });
      this.movers.set(key, mover);
    }
    return (await mover.run({ moved: flat }))[onnxOutputName("moved")];
  }

  private view({ gpuBuffer, type }: ort.Tensor, dims: number[]): ort.Tensor {
    const dataType = type as ort.Tensor.GpuBufferDataTypes;
    return this.runtime.Tensor.fromGpuBuffer(gpuBuffer, { dataType, dims });
  }
}
