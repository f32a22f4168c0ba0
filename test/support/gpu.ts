// The GPU of the tests: lavapipe, a software Vulkan adapter that runs the same shaders as a card, or
// with TEST_GPU=webgpu or TEST_GPU=cuda the machine's own card.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { temporaryFolder } from "./database.js";

export const hasCard = Boolean(process.env.TEST_GPU);
export const gpuDevice = process.env.TEST_GPU || "webgpu";

const prefix = process.env.VULKAN_PREFIX ?? "/opt/vulkan";
const manifests = join(prefix, "share/vulkan/icd.d");
const lavapipe = (existsSync(manifests) ? readdirSync(manifests) : [])
  .filter((name) => name.startsWith("lvp"))
  .map((name) => join(manifests, name))[0];

function lack(reason, { skip }) {
  if (process.env.CI) throw new Error(reason);
  skip(reason);
}

function environmentOf(manifest) {
  return {
    VK_DRIVER_FILES: manifest,
    VK_ICD_FILENAMES: manifest,
    LD_LIBRARY_PATH: join(prefix, "lib"),
    // Shaders that are not optimized compile sooner.
    GALLIVM_PERF: "nopt",
  };
}

/** The variables with which a new process finds `gpuDevice`. */
export function needGpu(context) {
  return hasCard ? {} : needLavapipe(context);
}

/** Where lavapipe is missing, skips the test, or in CI fails it. */
export function needLavapipe(context) {
  if (!lavapipe) lack(`There is no lavapipe in ${prefix}. See docs/gpu.md.`, context);
  return environmentOf(lavapipe);
}

/** Lavapipe behind a driver that reports a lost device at the first submission after `lose`. */
export function needLosableVulkan(context) {
  needLavapipe(context);
  const folder = temporaryFolder();
  const [library, manifest, trigger] = ["driver.so", "driver.json", "lose"].map((name) =>
    join(folder, name),
  );
  const real = JSON.parse(readFileSync(lavapipe, "utf8"));
  const source = fileURLToPath(new URL("../gpu/losing-driver.c", import.meta.url));
  const paths = [`-DREAL_DRIVER="${real.ICD.library_path}"`, `-DTRIGGER="${trigger}"`];
  try {
    execFileSync("cc", ["-shared", "-fPIC", ...paths, source, "-o", library, "-ldl"]);
  } catch (error) {
    if (error.code !== "ENOENT") throw error;
    lack("There is no C compiler: no cc on the PATH.", context);
  }
  writeFileSync(manifest, JSON.stringify({ ...real, ICD: { ...real.ICD, library_path: library } }));
  return { env: environmentOf(manifest), lose: () => writeFileSync(trigger, "") };
}
