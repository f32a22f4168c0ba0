// What a caller without READ can find out by the rules that it writes.

import { describe, expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { recommendations, startServer } from "../support/server.js";

const api = await startServer(await temporaryDatabase());
await api.upsertItems([
  { id: "a", attributes: { price: 5, cost: 1, size: "M", stock: { de: 1 }, tags: ["new"] } },
  { id: "b", attributes: { price: 9, cost: 8, size: "L", stock: { fr: 1 }, in_stock: true } },
]);
const attributes = { size: "M", budget: 6, market: "de", risk: "high", score: 7, tags: ["fraud"] };
await api.upsertUsers([{ id: "bea", attributes }]);
for (const name of ["cost", "margin"])
  await api.ask(`mutation { setAttributePrivacy(name: "${name}", private: true) { __typename } }`);

const keyWith = async (...scopes) => api.as((await api.createKey(scopes)).secret);
const writer = await keyWith("WRITE_CONSTRAINTS", "RECOMMEND", "ISSUE_TOKENS");
const errorsOf = ({ userErrors }) =>
  userErrors.map(({ code, path, message }) => `${code} ${path.join(".")}: ${message}`).join("\n");
const needsRead = 'Only a key with the scope READ may name "cost".';

describe("a key without READ", () => {
  test.each(["cost > 1", "cost IS NULL", "price > cost", "1 IN (2) OR NOT cost['de'] > 1"])(
    "cannot save %s in a set, a placement or an arm",
    async (rule) => {
      for (const save of [
        (text, more) => writer.upsertSet("probe", { rule: text, ...more }),
        (text, more) => writer.upsertPlacement("probe", { where: { rule: text }, ...more }),
        (text, more) =>
          writer.upsertPlacement("probe", {
            arms: [{ name: "a", weight: 1, where: { rule: text } }],
            ...more,
          }),
      ]) {
        const unknown = errorsOf(await save(rule.replace("cost", "zzzz")));
        expect(errorsOf(await save(rule))).toBe(unknown.replaceAll("zzzz", "cost"));
        expect(errorsOf(await save(rule, { allowUnknownAttributes: true }))).toContain(needsRead);
      }
    },
  );

  test("cannot name one of the anchor or the user, or in a cap, and gets no hint of one", async () => {
    const save = async (input) => errorsOf(await writer.upsertPlacement("probe", input));
    const unknown = (name) => `No item has had an attribute "${name}".`;
    const inRule = "INVALID_RULE input.where.rule: Line 1, column 1:";
    expect([
      await save({ where: { rule: "$anchor.cost > 1" } }),
      await save({ where: { rule: "$user.cost > 1" } }),
      await save({ where: { rule: "cots > 1" } }),
      await save({ caps: [{ attribute: "cost", most: 1 }] }),
      await save({ caps: [{ attribute: "cots", most: 1 }] }),
      await save({ caps: [{ attribute: "cost", most: 1 }], allowUnknownAttributes: true }),
      await save({ where: { rule: "$user.risk = 'high'" } }),
    ]).toEqual([
      `${inRule} ${unknown("cost")} List them with the attributes query.`,
      `${inRule} ${needsRead}`,
      `${inRule} ${unknown("cots")} List them with the attributes query.`,
      `INVALID input.caps.0.attribute: ${unknown("cost")}`,
      `INVALID input.caps.0.attribute: ${unknown("cots")}`,
      `INVALID input.caps.0.attribute: ${needsRead}`,
      "",
    ]);
  });

  test("edits around a set's private rule, which it neither reads nor brings back", async () => {
    await api.upsertSet("lucrative", { rule: "cost < 9" });
    await api.upsertSet("lucrative", { rule: "cost < 5" });
    const edit = `mutation { upsertConstraintSet(id: "lucrative", input: { description: "Good" }) {
      constraintSet { version rule } } }`;
    const setOf = async (caller) => (await caller.ask(edit)).upsertConstraintSet.constraintSet;
    expect([await setOf(writer), await setOf(api)]).toEqual([
      { version: 3, rule: null },
      { version: 3, rule: "cost < 5" },
    ]);
    expect(errorsOf(await writer.revertSet("lucrative", 1))).toBe(
      "INVALID version: Version 1 uses a private attribute. Only a key with the scope READ may go back to it.",
    );
    expect(await writer.revertSet("lucrative", 2)).toEqual({
      userErrors: [],
      constraintSet: { version: 4, size: 1 },
    });
    expect(errorsOf(await writer.upsertSet("lucrative", { rule: "cost < 5", include: [] }))).toBe(
      "",
    );
    expect(errorsOf(await api.revertSet("lucrative", 1))).toBe("");
  });

  test("edits around a placement's private parts, which it neither reads nor brings back", async () => {
    const where = { rule: "cost < $most", variables: { most: 5 } };
    const caps = [
      { attribute: "margin", most: 1 },
      { attribute: "size", most: 1 },
    ];
    const arms = [{ name: "a", weight: 1, where: { rule: "margin IS NULL" }, caps }];
    await api.upsertPlacement("home", { where: { ...where, variables: { most: 9 } } });
    await api.upsertPlacement("home", { where, caps, arms, allowUnknownAttributes: true });
    const layout = "where { rule variables } caps { attribute }";
    const { upsertPlacement } = await writer.ask(`mutation {
      upsertPlacement(id: "home", input: { pins: [{ itemId: "a", position: 1 }] }) {
        userErrors { message } placement { version ${layout} arms { ${layout} } } } }`);
    const shown = { where: { rule: null, variables: null }, caps: [{ attribute: "size" }] };
    expect(upsertPlacement).toEqual({
      userErrors: [],
      placement: { version: 3, ...shown, arms: [shown] },
    });
    expect((await writer.recommend({ placement: "home" })).ids).toEqual(["a"]);

    const revert = async (version) =>
      errorsOf(
        await writer.mutate("revertPlacement", { id: ["ID!", "home"], version: ["Int!", version] }),
      );
    expect([await revert(1), await revert(2)]).toEqual([
      "INVALID version: Version 1 uses a private attribute. Only a key with the scope READ may go back to it.",
      "",
    ]);
  });

  test("cannot choose the value that a saved rule compares with one", async () => {
    const rule = "cost < $most AND price > $least";
    await api.upsertPlacement("open", { where: { rule } });
    const save = async (input) => errorsOf(await writer.upsertPlacement("open", input));
    const refusal = (path) =>
      `INVALID input.${path}.variables.most: Only a key with the scope READ may give $most.`;
    const inArm = (variables) => ({ arms: [{ name: "a", weight: 1, where: { variables } }] });
    expect([
      await save({ where: { rule, variables: { most: 4 } } }),
      await save(inArm({ most: 4 })),
      await save(inArm({ most: "four" })),
      await save(inArm({ least: 1 })),
    ]).toEqual([refusal("where"), refusal("arms.0.where"), refusal("arms.0.where"), ""]);

    const throughTokenOf = async (issuer) => {
      const { token } = await issuer.createToken({
        userId: "bea",
        where: { variables: { most: 4 } },
      });
      return api.as(token).failure(recommendations, { placement: "open" });
    };
    expect([
      await throughTokenOf(writer),
      await throughTokenOf(await keyWith("ISSUE_TOKENS", "READ")),
      await throughTokenOf(api),
    ]).toEqual([
      "FORBIDDEN: This caller may not give $most. Fix it in the placement, or in a token from a key with the scope READ.",
      "",
      "",
    ]);
  });

  test("is not told of one by a placement that fails", async () => {
    await api.upsertPlacement("ahead", {
      where: { rule: "margin > 0" },
      allowUnknownAttributes: true,
    });
    await writer.upsertPlacement("near", {
      where: { rule: "cots IS NULL" },
      allowUnknownAttributes: true,
    });
    expect((await writer.recommend({ placement: "near" })).ids).toEqual(["a", "b"]);
    expect((await writer.recommend({ placement: "ahead" })).ids).toEqual([]);
    await api.upsertItems([{ id: "a", attributes: { margin: "wide" } }]);
    expect(await writer.failure(recommendations, { placement: "ahead" })).toBe(
      "BAD_USER_INPUT: Line 1, column 10: The placement's rule cannot be used here. A key with the scope READ is told why.",
    );
  });

  test("can neither read nor apply a config", async () => {
    expect([
      await writer.failure("{ config }"),
      await writer.failure("mutation { applyConfig(config: {}, dryRun: true) { changes } }"),
    ]).toEqual([
      "FORBIDDEN: Query.config needs a key with the scope READ.",
      "FORBIDDEN: Mutation.applyConfig needs a key with the scope ADMIN.",
    ]);
  });
});

describe("a token's holder", async () => {
  const bea = api.as((await writer.createToken({ userId: "bea" })).token);

  test.each([
    ["size = $user.size", ["a"]],
    ["$user.size != size", ["b"]],
    ["size IN ($user.size, 'L')", ["a", "b"]],
    ["price <= $user.budget", ["a"]],
    ["price BETWEEN 1 AND $user.budget", ["a"]],
    ["stock[$user.market] > 0", ["a"]],
  ])("may match items with their user by %s", async (rule, ids) => {
    expect((await bea.recommend({ where: { rule } })).ids).toEqual(ids);
  });

  test.each([
    ["$user.risk = 'high'", "risk"],
    ["$user.risk IS NULL", "risk"],
    ["$user.tags = 'fraud'", "tags"],
    ["tags < $user.tags", "tags"],
    ["size < $user.risk", "risk"],
    ["price <= $user.score", "score"],
    ["in_stock = $user.is_banned", "is_banned"],
    ["size IN ('S', $user.risk)", "risk"],
    ["price <= $user.budget[$user.risk]", "risk"],
  ])("cannot probe their user by %s", async (rule, name) => {
    expect(await bea.failure(recommendations, { where: { rule } })).toBe(
      `FORBIDDEN: This caller may not read $user.${name}. Put that part of the rule into a placement.`,
    );
  });

  test("is served by the shop's own rules about their user, but cannot give what those compare with", async () => {
    const where = { rule: "$user.risk = 'high' AND price < $user.score" };
    await api.upsertPlacement("risky", { where });
    await api.upsertPlacement("guess", { where: { rule: "$user.risk = $guess" } });
    const filtered = api.as((await writer.createToken({ userId: "bea", where })).token);
    expect((await bea.recommend({ placement: "risky" })).ids).toEqual(["a"]);
    expect((await filtered.recommend({})).ids).toEqual(["a"]);

    const guess = { variables: { guess: "high" } };
    expect(await bea.failure(recommendations, { placement: "guess", where: guess })).toBe(
      "FORBIDDEN: This caller may not give $guess. Fix it in the placement or in a token.",
    );
    const fixed = api.as((await writer.createToken({ userId: "bea", where: guess })).token);
    expect((await fixed.recommend({ placement: "guess" })).ids).toEqual(["a", "b"]);
  });
});
