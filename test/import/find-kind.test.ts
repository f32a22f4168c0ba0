import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findKind } from "../../src/import/find-kind.js";
import { temporaryFolder } from "../support/database.js";

test.each([
  ["items", "id,title,price\na,Mug,3\n"],
  ["items", "sku;stock\na;3\n"],
  ["items", "id,title,user_id\na,Mug,seller-1\nb,Cup,seller-1\n"],
  ["items", "nothing,known\n1,2\n"],
  ["events", "user_id,item_id\nann,a\n"],
  ["events", "Order ID,SKU,Product name,Quantity\n1,a,Mug,2\n"],
  ["events", "userId,movieId,rating,timestamp\n1,2,4,964982703\n"],
  ["users", "user_id,country\nann,DE\n"],
  ["users", "id,email,first name\n1,ann@shop.example,Ann\n"],
  ["users", "id,country\n1,DE\n", "Customers.csv"],
])("a file of %s: %j", async (kind, text, name = "export.csv") => {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, text);
  expect(await findKind(path, {})).toBe(kind);
});
