import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../support/files.js";
import { runScript } from "./run-script.js";

const config = {
  "tsconfig.build.json": readFileSync("tsconfig.build.json"),
  "tsconfig.json": '{ "compilerOptions": { "types": [] } }',
};

test("dist/ keeps nothing of a deleted or moved file, and all that other steps have built", () => {
  const folder = folderWith({
    ...config,
    "src/engine/trie.ts": "export const depth = 4;",
    "dist/engine/trie.js": "export const depth = 3;",
    "dist/engine/deleted.js": "",
    "dist/engine/deleted.d.ts": "",
    "dist/moved/trie.js": "",
    "dist/console/main.js": "",
    "dist/blank-database.tar.gz": "",
  });
  expect(runScript("compile.ts", folder).status).toBe(0);
  expect(readdirSync(join(folder, "dist"), { recursive: true }).sort()).toEqual([
    "blank-database.tar.gz",
    "console",
    "console/main.js",
    "engine",
    "engine/trie.d.ts",
    "engine/trie.js",
  ]);
  expect(readFileSync(join(folder, "dist/engine/trie.js"), "utf8")).toContain("depth = 4");
});

test("a syntax error fails the compilation, and its place is printed", () => {
  const { status, stdout } = runScript(
    "compile.ts",
    folderWith({ ...config, "src/a.ts": "let (" }),
  );
  expect(status).toBeGreaterThan(0);
  expect(stdout).toContain("src/a.ts(1,");
});
