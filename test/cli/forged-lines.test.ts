import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { espalier } from "../support/cli.js";
import { temporaryDatabase, temporaryFolder } from "../support/database.js";
import { adminKey, startServer } from "../support/server.js";

const { url } = await startServer(await temporaryDatabase());
const [name, shown] = ["a\u001b\nDone.csv", "a\\u001b\\nDone.csv"];

test.each([
  ["here", []],
  ["on a server", ["--url", url]],
])(
  "a line break in a file's or a column's name forges no line of an import %s",
  async (_, place) => {
    const cwd = temporaryFolder();
    const run = (...flags) =>
      espalier(["import", "items", name, ...flags, ...place], {
        cwd,
        env: { ESPALIER_ADMIN_KEY: adminKey },
      });
    expect((await run()).stderr).toBe(`There is no file ${shown}. Check the path.\n`);

    writeFileSync(join(cwd, name), 'id,"x\u009b\ny"\n1,a\n,b\n');
    const { stdout, stderr } = await run();
    expect(stdout.split("\n").slice(0, 3)).toEqual([
      "Columns:",
      "  id          -> id",
      "  x\\u009b\\ny  -> attribute x_y (text)",
    ]);
    const badRow = `${shown}:4: id: The ID is empty.`;
    expect(stderr.split("\n").slice(-2)).toEqual([badRow, ""]);
    expect((await run("--strict")).stderr.split("\n").slice(-3)).toEqual([
      badRow,
      "Nothing was imported, because 1 row is bad. Correct the file, or leave out --strict to import the rest.",
      "",
    ]);
  },
);
