// Every kind of model trains on the GPU, and then serves there as it does on the CPU.

import { expect, test } from "vitest";
import { gpuDevice, needGpu } from "../support/gpu.js";
import { expectClose, reportOf } from "./reports.js";

const small = { width: 16, historyLength: 4, layers: 1, epochs: 3 };
const diffusion = { hidden: 16, steps: 2, epochs: 6, learningRate: 0.01 };

test.for([
  ["nova-bert", small],
  ["diffrec", diffusion],
  ["diffrec", { ...diffusion, latent: true, temporal: true, clusters: 2, latentWidth: 16 }],
  ["gpt4rec", { ...small, titleLength: 2, learningRate: 0.01 }],
])("%s with %j", async ([kind, settings], context) => {
  const args = [gpuDevice, kind, JSON.stringify(settings)];
  const { losses, gpu, cpu } = await reportOf("one-kind.ts", args, needGpu(context));
  expect(losses.at(-1)).toBeLessThan(losses[0]);
  expect(cpu).toHaveLength(15);
  expectClose(gpu, cpu);
});
