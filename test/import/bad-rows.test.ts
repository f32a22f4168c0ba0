import { expect, test } from "vitest";
import { BadRows } from "../../src/import/steps.js";

test("a list of all bad rows is bounded by its text too, and still counts them all", () => {
  const rows = new BadRows({ table: { name: "" }, options: { allRows: true } });
  const message = "x".repeat(10_000);
  for (let line = 1; line <= 3_000; line++) rows.add(line, message);
  expect([rows.count, rows.listed.length]).toEqual([3_000, 2_000]);
});
