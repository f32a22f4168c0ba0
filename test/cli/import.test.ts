import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { espalier } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";

test("an import prints its mapping and summary, and exits with 2 after a bad row", async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "items.csv"), 'Code,Name,Tags\n1,Lamp,"a,b"\n2,Desk,c\n');
  writeFileSync(join(cwd, "orders.csv"), "CustomerID,sku,Country\n7,1,UK\n7,9,UK\n,1,UK\n7,,UK\n");

  const flags = ["--map", "id=Code", "--list", "Tags=,", "--strict"];
  const items = await espalier(["import", "items", "items.csv", ...flags], { cwd });
  expect(items.stdout).toBe(`Columns:
  Code  -> id
  Name  -> title
  Tags  -> attribute tags (list of text)
Imported 2 items: 2 new or changed, 0 unchanged.
`);
  expect(items.stderr).toMatch(/Importing items .* 100%/);
  expect(items.status).toBe(0);

  const events = await espalier(["import", "events", "orders.csv", "--type", "purchase"], { cwd });
  expect(events.stdout).toBe(`Columns:
  CustomerID  -> userId
  sku         -> itemId
  Country     -> market
Every event has the type "purchase" (--type).
Imported 2 events: 2 new, 0 already stored.
Skipped 1 event with no user and no order.
Kept 1 event for unknown items. Add the items with: espalier import items FILE
Skipped 1 bad row.
`);
  expect(events.stderr).toContain("orders.csv:5: sku: The ID is empty.\n");
  expect(events.status).toBe(2);
});

test("a failure is one message, and makes no data folder", async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "users.csv"), "who,age\n1,2\n");
  expect(await espalier(["import", "users", "users.csv"], { cwd })).toEqual({
    status: 1,
    stdout: "",
    stderr:
      'users.csv has no user ID column. Name it with --map id=COLUMN. The header on line 1 has "who", "age".\n',
  });
  expect(readdirSync(cwd)).toEqual(["users.csv"]);
});
