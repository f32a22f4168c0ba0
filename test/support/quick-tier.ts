// Chooses the files of `npm run test:quick`: the smoke test, and every test file that opens no
// database, starts no process and trains no model. A file's imports show whether it does.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import { importsOf } from "../../scripts/imports.js";

export function quickTests(folder = "test") {
  // support/database.ts also makes plain folders, so it is judged by the names imported from it.
  const isHelper = (file) =>
    file &&
    !file.startsWith(join(folder, "../src/")) &&
    file !== join(folder, "support/database.ts");

  function isQuick(test) {
    const reached = new Set([test]);
    for (const file of reached) {
      const imports = importsOf(file);
      if (imports.some(isSlow)) return false;
      for (const imported of imports) if (isHelper(imported.file)) reached.add(imported.file);
    }
    return true;
  }

  return readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".test.ts"))
    .map((path) => join(folder, path))
    .filter((test) => test === join(folder, "smoke.test.ts") || isQuick(test))
    .sort();
}

function isSlow({ target, names }) {
  const opensDatabase = names.includes("temporaryDatabase") || names.includes("openDatabase");
  const startsProcess = target === "node:child_process";
  const trainsModel = /\/src\/training\/(?!evaluation\/)/.test(target);
  return opensDatabase || startsProcess || trainsModel;
}
