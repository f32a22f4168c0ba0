import { readdirSync, readFileSync } from "node:fs";
import semver from "semver";
import { expect, onTestFinished, test } from "vitest";
import { loadRuntime, platforms } from "../src/tensor/runtime.js";

test("every locked package runs on each Node that package.json admits", () => {
  const { "": own, ...packages } = JSON.parse(readFileSync("package-lock.json", "utf8")).packages;
  const oldest = own.engines.node.split("||").map((range) => semver.minVersion(range));
  const refusing = Object.entries(packages).filter(
    ([, { engines }]) =>
      !oldest.every((version) => semver.satisfies(version, engines?.node ?? "*")),
  );
  expect(refusing.map(([path]) => path)).toEqual([]);
});

test("the platforms are those of ONNX Runtime's package, and another gets one sentence", async () => {
  const folder = "node_modules/onnxruntime-node/bin/napi-v6";
  const built = readdirSync(folder).flatMap((system) =>
    readdirSync(`${folder}/${system}`).map((processor) => `${system} ${processor}`),
  );
  expect(platforms.toSorted()).toEqual(built.sort());

  const { platform, arch } = process;
  const pretend = (system, processor) =>
    Object.defineProperties(process, { platform: { value: system }, arch: { value: processor } });
  onTestFinished(() => pretend(platform, arch));
  pretend("darwin", "x64");
  await expect(loadRuntime()).rejects.toThrow(
    /^ONNX Runtime, [^.]* has no build for darwin x64[^.]*\.$/,
  );
});
