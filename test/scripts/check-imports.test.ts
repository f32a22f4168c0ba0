import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/database.js";

test("an import that points up the layout, or a library out of its layer, fails the check", () => {
  const root = temporaryFolder();
  mkdirSync(join(root, "engine"));
  const imports = ["../tensor/ops.js", "../store/items.js", "onnxruntime-node"];
  writeFileSync(
    join(root, "engine/trie.ts"),
    imports.map((name) => `import "${name}";`).join("\n"),
  );
  const args = ["--import", "tsx", "scripts/check-imports.ts", root];
  expect(spawnSync(process.execPath, args, { encoding: "utf8" })).toMatchObject({
    status: 1,
    stdout:
      "engine/trie.ts: ../store/items.js is above it\nengine/trie.ts: onnxruntime-node belongs in tensor\n",
  });
});
