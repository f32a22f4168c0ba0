// The training graph and the serving graphs on the GPU, against the same work on the CPU.

import { beforeEach, describe, expect, test } from "vitest";
import { temporaryFolder } from "../support/database.js";
import { gpuDevice, needGpu } from "../support/gpu.js";
import { expectClose, reportOf } from "./reports.js";

const isWebGpu = gpuDevice === "webgpu";
const workOn = (device, env) => reportOf("workload.ts", [device, temporaryFolder()], env);

let [reports, cpu, gpu] = [];
beforeEach(async (context) => {
  const env = needGpu(context);
  reports ??= Promise.all([workOn("cpu"), workOn(gpuDevice, env)]);
  [cpu, gpu] = await reports;
});

const searchesOf = ({ searches: { small, large, tiny } }) => [
  ...Object.values(small),
  ...Object.values(large),
  tiny,
];

test("no node runs on the CPU, and nothing is copied in the middle of a graph", () => {
  expect(gpu.searches.large.first.layout).toEqual(["lookupTable", "lookupTable", "onlyChild"]);
  expect(gpu.placements).toContain(`TopK on ${isWebGpu ? "WebGpu" : "CUDA"}ExecutionProvider`);
  expect(gpu.placements.filter((node) => /^Memcpy| on CPU/.test(node))).toEqual([]);
});

test("the beam search finds the same items and scores", () => {
  const [actual, expected] = [gpu, cpu].map((report) => searchesOf(report).flatMap((s) => s.found));
  expect(actual.map(({ items }) => items)).toEqual(expected.map(({ items }) => items));
  expectClose(
    actual.flatMap(({ scores }) => scores),
    expected.flatMap(({ scores }) => scores),
  );
});

test("imported models give the same scores, and multiply on the device", () => {
  expect(cpu.imported).toHaveLength(20);
  expectClose(gpu.imported, cpu.imported);
  expect(
    gpu.importedPlacements.filter((node) => /^(MatMul|Gemm|Softmax) on CPU/.test(node)),
  ).toEqual([]);
});

test("edge numbers too large for a float stay exact", () => {
  expect(gpu.reversed).toEqual([-5, 20_000_001, 2 ** 31 - 1]);
});

test("exhaustive scoring gives the same scores", () => {
  expectClose(gpu.exhaustive, cpu.exhaustive);
});

test("rescoring gives the same scores, and sees an edit of an item's vector", () => {
  expect(new Set(cpu.rescored.map(([edited]) => edited)).size).toBe(2);
  expectClose(gpu.rescored.flat(), cpu.rescored.flat());
});

test("training steps give the same losses and weights", () => {
  const [actual, expected] = [gpu, cpu].map(({ steps, learned, weights }) => [
    ...steps.map(({ loss }) => loss),
    ...learned,
    // A softmax ignores this bias, so its gradient is rounding error, which Adam scales up.
    ...Object.keys(weights).flatMap((name) => (name.endsWith("key.bias") ? [] : weights[name])),
  ]);
  expectClose(actual, expected);
});

describe.runIf(isWebGpu)("WebGPU keeps its inputs", () => {
  test("after the first training step, the weights and their moments are not sent again", () => {
    const [first, ...later] = gpu.decoderSteps.map(({ sent }) => sent);
    const own = Object.entries(gpu.weights).filter(([name]) => name.startsWith("level"));
    const weightBytes = 4 * own.flatMap(([, numbers]) => numbers).length;
    expect(first).toBeGreaterThan(3 * weightBytes);
    expect(later.map((sent) => sent < weightBytes)).toEqual([true, true]);
  });

  test("a trie is uploaded once, and freed when it is dropped", () => {
    const { first, again, masked } = gpu.searches.large;
    const denseRowBytes = 128 * 128;
    expect(first.sent).toBeGreaterThan(denseRowBytes);
    expect(Math.max(again.sent, masked.sent)).toBeLessThan(denseRowBytes / 16);
    expect(gpu.freed).toBeGreaterThan(denseRowBytes);
  });
});
