import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "./files.js";
import { quickTests } from "./quick-tier.js";

test("the quick tier leaves out databases, processes and training, also behind a helper", () => {
  const opening = 'import { temporaryDatabase } from "./support/database.js";';
  const root = folderWith({
    "test/support/database.ts": 'import { openDatabase } from "../../src/store/database.js";',
    "test/support/cli.ts": 'import { spawn } from "node:child_process";',
    "test/smoke.test.ts": opening,
    "test/database.test.ts": opening,
    "test/command.test.ts": 'import "./support/cli.js";',
    "test/training.test.ts": 'import "../src/training/loop.js";',
    "test/folder.test.ts": 'import { temporaryFolder } from "./support/database.js";',
    "test/engine/trie.test.ts": 'import "../../src/engine/trie.js";',
  });
  expect(quickTests(join(root, "test")).map((file) => relative(root, file))).toEqual([
    "test/engine/trie.test.ts",
    "test/folder.test.ts",
    "test/smoke.test.ts",
  ]);
});
