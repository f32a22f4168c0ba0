import { createRequire } from "node:module";
import { defineConfig } from "vitest/config";
import { nodeFlags } from "./test/support/node-flags.js";
import { quickTests } from "./test/support/quick-tier.js";

export default defineConfig(({ mode }) => ({
  // Vite would load graphql's ES build beside the CommonJS one that its dependents load.
  resolve: {
    alias: [{ find: /^graphql$/, replacement: createRequire(import.meta.url).resolve("graphql") }],
  },
  test: {
    include: mode === "quick" ? quickTests() : ["test/**/*.test.ts"],
    globalSetup: "test/support/build.ts",
    setupFiles: "test/support/each-file.ts",
    isolate: false,
    execArgv: nodeFlags,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
  },
}));
