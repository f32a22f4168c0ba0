// Compiles src/ into dist/, and removes what was compiled from files that have been deleted or moved.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join, sep } from "node:path";
import { fileURLToPath } from "node:url";

/** What other steps of the build write into dist/. */
const builtElsewhere = ["console", "blank-database.tar.gz"];

const tsc = fileURLToPath(new URL("bin/tsc", import.meta.resolve("typescript/package.json")));
const { status } = spawnSync(process.execPath, [tsc, "-p", "tsconfig.build.json"], {
  stdio: "inherit",
});
if (status !== 0) process.exit(status ?? 1);

// dist/ is not simply emptied first, because a server or a test may be running from it.
for (const path of readdirSync("dist", { recursive: true, encoding: "utf8" })) {
  if (builtElsewhere.includes(path.split(sep)[0])) continue;
  const source = join("src", path.replace(/\.(js|d\.ts)$/, ".ts"));
  if (!existsSync(source)) rmSync(join("dist", path), { recursive: true, force: true });
}
