// Checks that a GPU gives the CPU's results, and times the two in turns. It fails if any result differs.
// Usage: npm run bench:gpu -- webgpu|cuda [TURNS] [EXPORT_FOLDER...]. It needs no database.
// Each export has a codes.json beside it, with tokens by name or by ID.

import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { usesBeforeCompiling } from "../src/engine/resident-tries.js";
import { type Device, useDevice } from "../src/tensor/device.js";
import { countBytesSent } from "./gpu/bytes-sent.js";
import { importedSearch, search, trainingStep, type Workload } from "./gpu/workloads.js";
import { interleave, printRatio } from "./timing.js";

const tiny = fileURLToPath(new URL("../test/models/kinds/imported/fixtures/t5", import.meta.url));
const [device, turns = "10", ...exports] = process.argv.slice(2);
if (device !== "webgpu" && device !== "cuda") throw new Error("Give the device: webgpu or cuda.");
const tolerance = 1e-3;
const bytesSent = await countBytesSent();

const workloads: Record<string, () => Promise<Workload>> = {
  "A search inside 12,000 items": () => search(12_000, 1),
  "A search inside 1 million items": () => search(1_000_000, 1),
  // As many as the network has heads, which is where a product can pair the wrong matrices.
  "2 searches inside 1 million items": () => search(1_000_000, 2),
  "32 searches inside 1 million items": () => search(1_000_000, 32),
  "A training step": trainingStep,
};
for (const folder of exports.length > 0 ? exports : [tiny]) {
  const codes = join(folder, "codes.json");
  const isByName = readFileSync(codes, "utf8").search(/\[\s*"/) >= 0;
  workloads[`A search with the imported ${basename(folder)}`] = () =>
    importedSearch({ folder, codes, tokenOffsets: isByName ? undefined : [0] });
}

function openOn(where: Device, open: () => Promise<Workload>): Promise<Workload> {
  useDevice(where);
  return open();
}

for (const [name, open] of Object.entries(workloads)) {
  const [cpu, gpu] = [await openOn("cpu", open), await openOn(device, open)];
  const [expected, actual] = [await cpu.run(), await gpu.run()];
  const gap = Math.max(...expected.map((number, at) => Math.abs(number - actual[at])));
  const isSame = gap < tolerance && actual.length === expected.length;
  if (!isSame) process.exitCode = 1;
  for (let use = 0; device === "cuda" && use < usesBeforeCompiling; use++) await gpu.run();
  const times = await interleave({ cpu: () => cpu.run, gpu: () => gpu.run }, Number(turns));
  printRatio(`${name}, ${device} against the CPU`, times.gpu, times.cpu);
  bytesSent();
  await gpu.run();
  const verdict = isSame ? "The results agree" : "THE RESULTS DIFFER";
  console.log(
    `  ${verdict}: the largest gap is ${gap.toExponential(1)}. A run sends ${bytesSent()} bytes.`,
  );
  for (const { release } of [cpu, gpu]) await release();
}
