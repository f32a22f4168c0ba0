import { expect, test } from "vitest";
import { openDatabase } from "../../src/store/database/database.js";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { plantedShop, stock } from "../support/orders.js";

const data = temporaryFolder();
const db = await openDatabase({ folder: data });
await stock(db, plantedShop(900));
await db.close();
const replay = (...args) => espalier(["evaluate", "--protocol", "replay", ...args, "--data", data]);

test("a replay measures a model and the live counts beside the plain rules", async () => {
  const { status, stdout, stderr } = await replay("--set", "epochs=2", "--set", "width=16");
  expect(status, stderr).toBe(0);
  const rows = stdout.split("\n").map((line) => line.split(/ {2,}/));
  expect(rows).toContainEqual(["", "Next order", "Discovery", "Cart", "Together", "Trending"]);
  const figuresOf = (name) =>
    rows
      .find(([first]) => first.startsWith(name))
      .slice(1)
      .map(Number.parseFloat);
  const sellers = figuresOf("best sellers");
  for (const name of ["generative", "live counts"]) {
    const [next, , cart, together] = figuresOf(name);
    expect(next).toBeGreaterThan(1.5 * sellers[0]);
    // An order's kit is drawn by chance, so only a look at the order itself could give more.
    expect(next).toBeLessThan(0.6);
    expect(Math.min(cart, together)).toBeGreaterThan(0.6);
  }
  // Every third of the last 90 orders.
  expect(figuresOf("questions").at(-1)).toBe(30);
}, 300_000);

test("a replay refuses --within", async () => {
  expect(await replay("--within", "any")).toMatchObject({
    status: 1,
    stderr:
      "A replay asks for the lists as a shop gets them, so it takes no --within, --slices or --decoding.\n",
  });
});
