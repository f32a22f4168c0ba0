// Where graphs run: a setting of the process, which every thread started afterwards inherits.

import { getEnvironmentData, setEnvironmentData, threadId } from "node:worker_threads";
import { Mutex } from "async-mutex";

export type Device = "cpu" | "webgpu" | "cuda";

/** With the last, a trained model serves on the CPU, and all else runs on CUDA. */
export type DeviceChoice = Device | "cuda for heavy work";

const DEVICE = "espalier.device";
const LOCK = "espalier.deviceLock";
const FREE = -1;

/** Holds the ID of the thread that is using the GPU. */
const lock =
  (getEnvironmentData(LOCK) as Int32Array | undefined) ??
  new Int32Array(new SharedArrayBuffer(4)).fill(FREE);
setEnvironmentData(LOCK, lock);

export function useDevice(choice: DeviceChoice): void {
  setEnvironmentData(DEVICE, choice);
  // CUDA would multiply in TF32, which keeps three digits. The runtime's Node binding has no option for that.
  if (currentDevice() === "cuda") process.env.NVIDIA_TF32_OVERRIDE ??= "0";
}

export function deviceChoice(): DeviceChoice {
  return (getEnvironmentData(DEVICE) as DeviceChoice | undefined) ?? "cpu";
}

export function currentDevice(): Device {
  const choice = deviceChoice();
  return choice === "cuda for heavy work" ? "cuda" : choice;
}

/** For a thread whose graphs are so small that starting their steps on a card takes longer than running them here. */
export function noteLightWork(): void {
  if (deviceChoice() === "cuda for heavy work") useDevice("cpu");
}

const withinThread = new Mutex();

/**
 * All threads share the runtime's one WebGPU device, with its caches, so they take turns. A mutex
 * works within one thread only, so its holder then also takes the lock in shared memory.
 */
export function exclusively<Result>(work: () => Promise<Result>): Promise<Result> {
  return withinThread.runExclusive(async () => {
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
}

/** Does nothing unless it is that thread's turn. */
export function endTurnOf(thread: number): void {
  if (Atomics.compareExchange(lock, 0, thread, FREE) === thread) Atomics.notify(lock, 0);
}
