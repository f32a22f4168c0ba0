import { expect, test } from "vitest";
import { askForTooMuch } from "../../bench/trials/answers.js";
import { temporaryFolder } from "../support/database.js";

test("a server with a small heap outlives the largest answers, and goes on with other requests", async () => {
  const outcomes = [];
  await askForTooMuch(
    { ESPALIER_DATA: temporaryFolder(), DATABASE_URL: "" },
    { heapMegabytes: 512, largeRows: 140, atOnce: 8, only: /attributes|IDs|whole|users/ },
    ({ name, code }) => outcomes.push(`${name}: ${code}`),
  );
  expect(outcomes).toEqual([
    "500 items with their attributes (token): OK",
    "1,970 aliases of attributes (token): BAD_USER_INPUT",
    "1,970 aliases of attributes (key): BAD_USER_INPUT",
    "Large items, their IDs (token): OK",
    "Large items, whole (token): BAD_USER_INPUT",
    "Large items, whole (key): BAD_USER_INPUT",
    "Pages of large users (key): BAD_USER_INPUT",
    "Aliases of a set's 50,000 IDs (key): BAD_USER_INPUT",
  ]);
});
