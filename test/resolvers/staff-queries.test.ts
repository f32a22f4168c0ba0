// The queries behind the console's pickers and previews, and their bounds.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

const api = await startServer(await temporaryDatabase());
await api.upsertItems([
  ...Array.from({ length: 300 }, (_, at) => ({ id: `sku-1${at}`, attributes: { price: at } })),
  { id: "sku-1", title: "Tent", attributes: { brand: "Acme" } },
  { id: "camera", title: "Zenith RX100" },
]);
async function found(search, rule) {
  const query = `query ($search: String, $rule: String) {
    items(search: $search, prefix: true, where: { rule: $rule }, first: 3) { totalCount nodes { id } }
  }`;
  const { items } = await api.ask(query, { search, rule });
  return { count: items.totalCount, ids: items.nodes.map(({ id }) => id) };
}
const times = (count, field) => Array.from({ length: count }, (_, at) => `a${at}: ${field}`).join();

test("the whole ID comes first, and a filter reaches all that begin so", async () => {
  expect(await found("sku-1")).toEqual({ count: 301, ids: ["sku-1", "sku-10", "sku-11"] });
  expect((await found("sku-1", "price = 99")).ids).toEqual(["sku-199"]);
});

test.each(["RX", "rx1", "RX10"])("%s begins a code in a title", async (start) => {
  expect((await found(start)).ids).toEqual(["camera"]);
});

test.each([
  `{ previewPlacement(id: "x", input: {}) { ${times(6, "doubts")} } }`,
  `{ previewConstraintSet(id: "x", input: {}) { ${times(20, "warnings")} } }`,
  `{ itemsById(ids: ${JSON.stringify(Array(500).fill("camera"))}) { ${times(201, "parent { id }")} } }`,
])("a query is charged for each time that it asks: %#", async (query) => {
  expect(await api.failure(query)).toContain("that the query could");
});

test("a rule with many unknown values warns of ten", async () => {
  const rule = `brand IN (${Array.from({ length: 50 }, (_, at) => `'x${at}'`)})`;
  const { previewConstraintSet } = await api.ask(
    'query ($rule: String) { previewConstraintSet(id: "x", input: { rule: $rule }) { warnings } }',
    { rule },
  );
  expect(previewConstraintSet.warnings).toHaveLength(10);
});

test("a placement that would fail a request is previewed, with the cause", async () => {
  const input = {
    where: { rule: "price < $most" },
    arms: [{ name: "a", weight: 1, where: { variables: { most: "cheap" } } }],
  };
  const { previewPlacement } = await api.ask(
    'query ($input: PlacementInput) { previewPlacement(id: "x", input: $input) { doubts } }',
    { input },
  );
  expect(previewPlacement.doubts).toEqual([
    expect.stringMatching(/^A request for this list would fail\. .*number/),
  ]);
});

test("$1 is a variable where any part of the placement gives it", async () => {
  const where = { rule: "price < $1" };
  const arms = [{ name: "a", weight: 1, where: { variables: { 1: 2 } } }];
  expect((await api.upsertPlacement("numbered", { where, arms })).userErrors).toEqual([]);
  expect((await api.recommend({ placement: "numbered" })).ids).toEqual(["sku-10", "sku-11"]);
  expect((await api.upsertPlacement("amount", { where })).userErrors).toHaveLength(1);
});

test.each([
  [{ storedModels: [..."abcdefghijk"] }, "may compare 10 stored models"],
  [{ storedModels: ["a"], split: "VALIDATION" }, "only on the split TEST"],
])("an evaluation of %j is refused", async (more, message) => {
  const input = ["EvaluationInput!", { protocol: "REPLAY", ...more }];
  expect((await api.mutate("evaluateModels", { input })).userErrors[0].message).toContain(message);
});
