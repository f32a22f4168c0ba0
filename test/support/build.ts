// Vitest's global setup. Threads, child processes, the command line and the console all run from
// dist/, so this brings dist/ up to date with the source before any test starts.

import { execFileSync } from "node:child_process";

export function setup(project) {
  // Vitest sets NODE_ENV to "test", with which Vite would bundle React's development build.
  const env = { ...process.env, NODE_ENV: "production" };
  const node = (...args) =>
    execFileSync(process.execPath, args, { cwd: project.config.root, env, stdio: "inherit" });

  function build(testFiles) {
    node("--import", "tsx", "scripts/compile.ts");
    node("--import", "tsx", "scripts/blank-database.ts");
    if (testFiles.some((file) => file.includes("/test/browser/")))
      node("node_modules/vite/bin/vite.js", "build", "console", "--logLevel", "warn");
  }

  build(project.vitest.state.getPaths());
  project.onTestsRerun((specifications) => build(specifications.map(({ moduleId }) => moduleId)));
}
