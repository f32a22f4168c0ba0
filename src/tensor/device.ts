// Where graphs run: a setting of the process, which every thread started afterwards inherits.

import { getEnvironmentData, setEnvironmentData, threadId } from "node:worker_threads";

export type Device = "cpu" | "webgpu" | "cuda";

const DEVICE = "espalier.device";
const LOCK = "espalier.deviceLock";
const FREE = -1;

/** Holds the ID of the thread that is using the GPU. */
const lock =
  (getEnvironmentData(LOCK) as Int32Array | undefined) ??
  new Int32Array(new SharedArrayBuffer(4)).fill(FREE);
setEnvironmentData(LOCK, lock);

export function useDevice(device: Device): void {
  setEnvironmentData(DEVICE, device);
}

export function currentDevice(): Device {
  return (getEnvironmentData(DEVICE) as Device | undefined) ?? "cpu";
}

let queue: Promise<unknown> = Promise.resolve();

/** All threads share the runtime's one WebGPU device, with its caches, so they take turns. */
export function exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
  const result = queue.then(async () => {
    for (;;) {
      const holder = Atomics.compareExchange(lock, 0, FREE, threadId);
      if (holder === FREE) break;
      Atomics.wait(lock, 0, holder);
    }
    try {
      return await work();
    } finally {
      endTurnOf(threadId);
    }
  });
  queue = result.catch(() => {});
  return result;
}

/** Does nothing unless it is that thread's turn. */
export function endTurnOf(thread: number): void {
  if (Atomics.compareExchange(lock, 0, thread, FREE) === thread) Atomics.notify(lock, 0);
}
