// --device: where graphs run.

import { type Command, Option } from "commander";
import { once } from "es-toolkit/function";
import { InputError } from "../errors.js";
import { type Device, useDevice } from "../tensor/device.js";
import { failureOf, hasNvidiaCard } from "../tensor/find-device.js";
import { printError } from "./terminal.js";

export interface DeviceOptions {
  device: Device | "auto";
}

const missing = {
  webgpu:
    "WebGPU found no working GPU. Install the card's driver (on Linux, its Vulkan driver and libvulkan.so.1), or use --device cpu.",
  cuda: "CUDA did not start. It needs Linux on x64, an NVIDIA driver, CUDA 13, cuDNN 9, and ONNX Runtime's CUDA provider, which is not in the npm package. Get that with: ONNXRUNTIME_NODE_INSTALL=cuda12 node node_modules/onnxruntime-node/script/install.js (in Espalier's folder). Or use --device webgpu or --device cpu.",
};

export function addDeviceOption(command: Command): Command {
  const option = new Option("--device <device>", "where the model runs");
  return command.addOption(option.choices(["auto", "cpu", "webgpu", "cuda"]).default("auto"));
}

/**
 * Sets the device of the process. Call it before any thread starts. Gives a function that says once
 * what `auto` chose. Call that when the work starts, so that a refusal is one message.
 */
export async function chooseDevice({ device }: DeviceOptions): Promise<() => void> {
  if (device === "auto") {
    // Never WebGPU, which serves several times slower than the CPU, and trains no faster.
    const hasCuda = hasNvidiaCard() && !(await failureOf("cuda"));
    useDevice(hasCuda ? "cuda for heavy work" : "cpu");
    const news = hasCuda
      ? "Device: cuda for trainings and imported models, and otherwise cpu."
      : "Device: cpu (found no GPU to use).";
    return once(() => printError(news));
  }
  const failure = device !== "cpu" && (await failureOf(device));
  if (failure) throw new InputError(`${missing[device]} The runtime said: ${failure}`);
  useDevice(device);
  return () => {};
}
