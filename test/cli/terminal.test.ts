import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { printableYaml } from "../../src/cli/terminal.js";
import { printable, printableLines } from "../../src/printable.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";

const nasty = "a\u001b[2J\u007f\u009b\u202e\rb\nApplied.";
const escaped = "a\\u001b[2J\\u007f\\u009b\\u202e\\rb\\nApplied.";
const cwd = temporaryFolder();
const run = (...args) => espalier(args, { cwd });

test("every control character is escaped, and nothing else", () => {
  const changed = Array.from({ length: 0x10000 }, (_, code) => code).filter(
    (code) => printable(String.fromCharCode(code)) !== String.fromCharCode(code),
  );
  const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
  expect(changed).toEqual([
    ...range(0, 0x1f),
    ...range(0x7f, 0x9f),
    ...[0x61c, 0x200e, 0x200f],
    ...range(0x2028, 0x202e),
    ...range(0x2066, 0x2069),
  ]);
});

test("JSON and YAML read back as the same value, with no control character in them", () => {
  const text = fc.string({
    unit: fc.constantFrom(...'a \\"#:\n\r\t\u001b\u007f\u0085\u009b\u2028\u202e😀'),
    maxLength: 60,
    size: "max",
  });
  const isLossless = fc.property(text, text, (name, value) => {
    const data = { [name]: [value] };
    expect(JSON.parse(printableLines(JSON.stringify(data, null, 2)))).toEqual(data);
    const yaml = printableYaml(data);
    expect([parse(yaml), printableLines(yaml)]).toEqual([data, yaml]);
  });
  fc.assert(isLossless, { seed: 7, numRuns: 2000 });
});

test("names are escaped in lists and diffs, and whole in an export", async () => {
  await run("key", "create", nasty, "--scopes", "READ");
  expect((await run("key", "list")).stdout.replace(/^\S+/, "ID")).toBe(`ID  ${escaped}  READ\n`);

  const config = { format: 1, constraintSets: { [nasty]: { description: nasty } } };
  writeFileSync(join(cwd, "config.json"), JSON.stringify(config));
  expect((await run("config", "apply", "config.json")).stdout).toBe(
    `added set ${escaped}\nApplied.\n`,
  );
  const { stdout } = await run("config", "export");
  expect([parse(stdout), printableLines(stdout)]).toMatchObject([config, stdout]);
  expect((await run("config", "export", nasty)).stdout).toBe(
    `Wrote the configuration to ${escaped}.\n`,
  );
  expect(parse(readFileSync(join(cwd, nasty), "utf8"))).toMatchObject(config);
});

test("the command line's own parser and the log escape what they quote", async () => {
  expect((await run("key", "list", "--\u001b[2J")).stderr).toBe(
    "error: unknown option '--\\u001b[2J'\n",
  );
  const script = `const { log } = await import("${new URL("../../dist/log.js", import.meta.url)}");
    log.error({ err: new Error(${JSON.stringify(nasty)} + "x".repeat(1e6)) })`;
  const { stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], {
    encoding: "utf8",
  });
  expect(printableLines(stderr)).toBe(stderr);
  const { message, stack } = JSON.parse(stderr).err;
  expect(message).toBe(`${nasty.padEnd(1200, "x")}[998219 characters left out]${"x".repeat(600)}`);
  expect(stack.split("\n    at ")[0]).toBe(`Error: ${message}`);
});
