// Counts the bytes that runs take from main memory, by watching ONNX Runtime from outside.

import type { InferenceSession } from "onnxruntime-node";
import { loadRuntime } from "../../src/tensor/runtime.js";

/** Gives a function that says how many there were since it was last called. */
export async function countBytesSent(): Promise<() => number> {
  const { prototype } = (await loadRuntime()).InferenceSession as unknown as {
    prototype: { run(feeds: InferenceSession.FeedsType): Promise<unknown> };
  };
  const { run } = prototype;
  let total = 0;
  prototype.run = function (...given): Promise<unknown> {
    for (const tensor of Object.values(given[0]))
      if (tensor.location === "cpu") total += (tensor.data as Uint8Array).byteLength;
    return run.apply(this, given);
  };
  return () => {
    const sent = total;
    total = 0;
    return sent;
  };
}
