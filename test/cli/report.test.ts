// The command that writes earnings to a file.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openShop } from "../lists/reports/shop.js";
import { espalier, onDatabase } from "../support/cli.js";
import { temporaryFolder } from "../support/database.js";
import { adminKey } from "../support/server.js";

test.for(["the database", "a server"])("it reads %s", async (where, context) => {
  const shop = await openShop(context, "PostgreSQL");
  await shop.api.upsertItems([{ id: "b", title: "=1+1" }]);
  await shop.click("ann", "b", await shop.show("ann", ["b"]));
  await shop.buy("ann", "b", 12.5);
  await shop.earnings();
  const file = join(temporaryFolder(), "earnings.csv");
  const report = (...args) =>
    where === "a server"
      ? espalier(["report", file, "--url", shop.api.url, ...args], {
          env: { ESPALIER_ADMIN_KEY: adminKey },
        })
      : espalier(["report", file, ...args], onDatabase(shop.db));

  expect((await report("--placement", "hmoe")).stderr).toMatch('There is no placement "hmoe".');
  expect((await report("--from", "2.3.2026")).stderr).toMatch("2.3.2026");
  expect(existsSync(file)).toBe(false);
  const days = ["--from", "2026-03-01", "--to", "2026-03-02"];
  expect((await report("--by", "item", "--placement", "home", ...days)).stdout).toBe(
    `Wrote the earnings from 2026-03-01 to 2026-03-02, by item, to ${file}.\n`,
  );
  expect(readFileSync(file, "utf8")).toBe("item_id,title,conversions,revenue\nb,'=1+1,1,12.5\n");
});
