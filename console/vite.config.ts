import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    chunkSizeWarningLimit: 1_200,
    // "use client" in a library means nothing without a server that renders.
    rolldownOptions: { checks: { moduleLevelDirective: false } },
    license: { fileName: "licenses.md" },
  },
  // `npx vite console` edits it live, against a server on the usual port.
  server: { proxy: { "^/(graphql|import/)": "http://127.0.0.1:4000" } },
});
