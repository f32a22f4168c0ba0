import { expect, test } from "vitest";
import { folderWith } from "../support/files.js";
import { runScript } from "./run-script.js";

const check = (files) => runScript("check-imports.ts", folderWith(files));

test("an import that points up the layout, or a library out of its layer, fails the check", () => {
  const imports = ["../tensor/ops.js", "../store/items.js", "onnxruntime-node"];
  const source = imports.map((name) => `import "${name}";`).join("\n");
  expect(check({ "src/engine/trie.ts": source })).toEqual({
    status: 1,
    stdout:
      "engine/trie.ts: ../store/items.js is above it\nengine/trie.ts: onnxruntime-node belongs in tensor\n",
  });
});

test("a circle fails the check and is printed, whatever kinds of import it is made of", () => {
  const result = check({
    "src/engine/a.ts": 'import "./b.js";',
    "src/engine/b.ts": 'import type { C } from "./c.js"; import { c } from "./c.js";',
    "src/engine/c.ts": 'export { d } from "./inner/d.js";',
    "src/engine/inner/d.ts": 'export const d = () => import("../e.js");',
    "src/engine/e.ts": 'export type E = import("./f.js").F;',
    "src/engine/f.ts": 'import type { B } from "./b.js";',
  });
  expect(result).toEqual({
    status: 1,
    stdout:
      "A circle of imports: engine/b.ts -> engine/c.ts -> engine/inner/d.ts -> engine/e.ts -> engine/f.ts -> engine/b.ts\n",
  });
});

test("two ways to the same file are no circle", () => {
  const result = check({
    "src/engine/a.ts": 'import "./b.js"; import "../tensor/c.js";',
    "src/engine/b.ts": 'import "../tensor/c.js";',
    "src/tensor/c.ts": "",
  });
  expect(result).toEqual({
    status: 0,
    stdout: "Imports point down the layout, and form no circle.\n",
  });
});
