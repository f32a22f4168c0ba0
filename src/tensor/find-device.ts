// Finds out which devices this machine has.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { basename, delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Device } from "./device.js";

const softwareDrivers = /lvp|lavapipe|swiftshader/i;
const probeLimitMs = 30_000;

/**
 * Undefined if the device works. It runs a small graph in another process, which a bad driver may
 * crash or fill with warnings.
 */
export function failureOf(
  device: Device,
  env: NodeJS.ProcessEnv = {},
): Promise<string | undefined> {
  // Through dist/, so that it also resolves when this file runs from src/.
  const probe = fileURLToPath(new URL("../../dist/tensor/probe.js", import.meta.url));
  const options = { env: { ...process.env, ...env }, timeout: probeLimitMs };
  return new Promise((resolve) => {
    execFile(process.execPath, [probe, device], options, (error, printed, logged) => {
      if (!error) return resolve(undefined);
      const ending = error.killed
        ? "It did not answer"
        : `It crashed (${error.signal ?? error.code})`;
      // The runtime only logs which library is missing, and throws a message with no name in it.
      const cause = /Failed to load library .*/.exec(logged)?.[0] ?? printed;
      resolve(cause.replace(/\s+/g, " ").trim() || ending);
    });
  });
}

/** Whether Linux shows a graphics card. Asking costs no more than listing two folders. */
export function hasGraphicsCard(): boolean {
  return (
    existsSync("/dev/nvidiactl") || filesIn("/dev/dri").some((file) => file.includes("renderD"))
  );
}

/**
 * The variables that leave Vulkan only its hardware drivers, or undefined if it has none. The
 * runtime does not say which adapter it took, so software ones have to be out of its sight.
 */
export function hardwareOnly(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv | undefined {
  const files = driverFiles(env).filter(isHardware).join(delimiter);
  return files ? { VK_DRIVER_FILES: files, VK_ICD_FILENAMES: files } : undefined;
}

/** The manifests that Vulkan's loader would read. */
function driverFiles(env: NodeJS.ProcessEnv): string[] {
  const named = env.VK_DRIVER_FILES || env.VK_ICD_FILENAMES;
  const roots = [
    env.XDG_CONFIG_HOME || join(homedir(), ".config"),
    env.XDG_CONFIG_DIRS || "/etc/xdg",
    "/etc",
    env.XDG_DATA_HOME || join(homedir(), ".local/share"),
    env.XDG_DATA_DIRS || "/usr/local/share:/usr/share",
  ].flatMap((list) => list.split(delimiter));
  const places = named ? named.split(delimiter) : roots.map((root) => join(root, "vulkan/icd.d"));
  return places.flatMap((place) => (place.endsWith(".json") ? place : filesIn(place)));
}

function isHardware(manifest: string): boolean {
  try {
    const library: string = JSON.parse(readFileSync(manifest, "utf8")).ICD.library_path;
    return !softwareDrivers.test(basename(library));
  } catch {
    // The loader skips a manifest that it cannot read, too.
    return false;
  }
}

function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
}
