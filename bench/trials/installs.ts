// Installs Espalier outside the checkout in each way that the manual gives, and asks its demo for a list.

import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { startServer } from "../server.js";
import { runDockerfile } from "./dockerfile.js";
import { recommend } from "./shop.js";

// Without what npm hands down, which would switch off install scripts as this repository does.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(config_(ignore_scripts|local_prefix)|package_)/.test(name),
  ),
);

export async function installEveryWay(folder: string): Promise<void> {
  const npm = (cwd: string, ...args: string[]): string =>
    execFileSync("npm", args, { cwd, env, encoding: "utf8", maxBuffer: 2 ** 26 });
  const install = (name: string, source: string): string => {
    const project = join(folder, name);
    mkdirSync(project);
    writeFileSync(join(project, "package.json"), "{}");
    npm(project, "install", "--no-audit", "--prefer-offline", "--loglevel=error", source);
    return join(project, "node_modules/.bin/espalier");
  };
  const ways: Record<string, () => string | Promise<string>> = {
    "a tarball"(): string {
      const name = npm(".", "pack", "--silent", "--ignore-scripts", "--pack-destination", folder);
      return install("tarball", join(folder, name.trim()));
    },
    "a git URL": () => install("git", `git+file://${process.cwd()}`),
    "the Dockerfile's steps": () => runDockerfile(join(folder, "image")),
  };
  for (const [way, programOf] of Object.entries(ways)) {
    const demo = await startServer(["demo"], {}, await programOf());
    const { ids, modelId } = await recommend(demo, { userId: "bea-dubois-1" }).finally(demo.stop);
    console.log(`From ${way}: ${ids.length} items by the model ${modelId}`);
  }
}
