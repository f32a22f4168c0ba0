// Boosts that have a rule in place of a set, and what a preview doubts.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";

const api = await startServer(await temporaryDatabase());
await api.upsertItems(
  ["Acme", "Acme", "Acme", "Zenith"].map((brand, at) => ({
    id: "abcd"[at],
    attributes: { brand, cost: at },
  })),
);
await api.ask('mutation { setAttributePrivacy(name: "cost", private: true) { __typename } }');
const boosting = (rule) => ({ boosts: [{ rule, factor: 10 }] });
const messageOf = ({ userErrors }) => userErrors.map(({ message }) => message).join();

test("it moves what a set with that rule would, and keeps the sets that it names in use", async () => {
  await api.upsertSet("zenith", { rule: "brand = 'Zenith'" });
  for (const rule of ["brand = 'Zenith'", "SET('zenith')"]) {
    await api.upsertPlacement("home", boosting(rule));
    expect((await api.recommend({ placement: "home" })).ids).toEqual([..."dabc"]);
  }
  expect((await api.deleteSet("zenith")).userErrors).toMatchObject([{ code: "IN_USE" }]);
});

test("it can be saved again as it was read", async () => {
  const { placement } = await api.ask(
    '{ placement(id: "home") { version boosts { constraintSet rule factor } } }',
  );
  const again = await api.upsertPlacement("home", { boosts: placement.boosts });
  expect(again.placement.version).toBe(placement.version);
});

test.each([
  [{ factor: 2 }, "Give a boost either a set or a rule."],
  [{ factor: 2, rule: "TRUE", constraintSet: "zenith" }, "Give a boost either a set or a rule."],
  [{ factor: 2, rule: "brand = $brand" }, "A boost's rule cannot have $ names"],
  [{ factor: 2, rule: "brnad = 'Acme'" }, 'Did you mean "brand"?'],
])("%j is refused", async (boost, message) => {
  expect(messageOf(await api.upsertPlacement("other", { boosts: [boost] }))).toContain(message);
});

test("a key without READ can neither write nor read a boost by a private attribute", async () => {
  const writer = api.as((await api.createKey(["WRITE_CONSTRAINTS"])).secret);
  expect(messageOf(await writer.upsertPlacement("secret", boosting("cost > 2")))).toContain(
    "No item has had",
  );
  await api.upsertPlacement("secret", boosting("cost > 2"));
  const { upsertPlacement } = await writer.ask(
    'mutation { upsertPlacement(id: "secret", input: { description: "x" }) { placement { boosts { rule } } } }',
  );
  expect(upsertPlacement.placement.boosts).toEqual([]);
  await api.upsertPlacement("secret", { boosts: null });
  const reverting = { id: ["ID!", "secret"], version: ["Int!", 1] };
  expect(messageOf(await writer.mutate("revertPlacement", reverting))).toContain("READ");
});

test("a preview doubts a pin only in the arm that rules it out, and not for a rule that a request fills in", async () => {
  const input = {
    pins: [{ itemId: "d", position: 1 }],
    where: { rule: "brand = $brand" },
    arms: [
      { name: "all", weight: 1 },
      { name: "narrow", weight: 1, where: { rule: "brand IN ('Acme', 'acme')" } },
    ],
  };
  const { previewPlacement } = await api.ask(
    'query ($input: PlacementInput) { previewPlacement(id: "new", input: $input) { doubts } }',
    { input },
  );
  expect(previewPlacement.doubts).toEqual([
    "No item has brand = 'acme'. Did you mean 'Acme'?",
    expect.stringMatching(
      /^In the arm "narrow": The pin of "d" at position 1 cannot show. It fails this part/,
    ),
  ]);
});
