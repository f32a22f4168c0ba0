// Generates the Prisma client without the download that Prisma's command line would start.

import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";

const prisma = createRequire(import.meta.url).resolve("prisma/build/index.js");
execFileSync(process.execPath, [prisma, "generate", "--no-hints"], {
  stdio: "inherit",
  // Generating never runs the schema engine, so any executable can stand in for it.
  env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: "1" },
});
