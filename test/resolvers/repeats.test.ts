// A call that is sent again after its answer was lost, against one that only looks like it.

import { expect, test } from "vitest";
import { temporaryDatabase } from "../support/database.js";
import { startServer } from "../support/server.js";

const api = await startServer(await temporaryDatabase());
await api.upsertItems([..."abc"].map((id, price) => ({ id, attributes: { price } })));
const codesOf = ({ userErrors }) => userErrors.map(({ code }) => code);

test("a set's write is a repeat only if it alone makes the next version", async () => {
  const first = { rule: "price > 0", exclude: ["c"] };
  for (const _ of [1, 2])
    expect((await api.upsertSet("dear", first, 0)).constraintSet.version).toBe(1);
  for (const other of [{}, { rule: first.rule }, { ...first, enforced: true }])
    expect(codesOf(await api.upsertSet("dear", other, 0))).toEqual(["CONFLICT"]);
  for (const _ of [1, 2])
    expect((await api.upsertSet("dear", { description: "x" }, 1)).constraintSet.version).toBe(2);
  await api.upsertSet("dear", { rule: "price > 1" });
  expect(codesOf(await api.upsertSet("dear", { description: "x" }, 1))).toEqual(["CONFLICT"]);
});

test("a guess at an enforced set gets the same answer, right or wrong", async () => {
  await api.upsertSet("law", { rule: "price < 9", enforced: true });
  const writer = api.as((await api.createKey(["WRITE_CONSTRAINTS"])).secret);
  const guess = (rule) =>
    writer.send(`mutation {
      upsertConstraintSet(id: "law", input: { rule: "${rule}", enforced: true }, expectedVersion: 0) { userErrors { code } }
    }`);
  expect(await guess("price < 9")).toMatchObject({
    errors: [{ message: (await guess("price < 8")).errors[0].message }],
  });
});

test("a placement's write, and the end of an experiment, may be repeated", async () => {
  const input = {
    description: "Home",
    arms: [
      { name: "a", weight: 1 },
      { name: "b", weight: 1, serves: "BEST_SELLERS" },
    ],
  };
  for (const _ of [1, 2])
    expect((await api.upsertPlacement("home", input, 0)).placement.version).toBe(1);
  for (const other of [{}, { description: "Home" }])
    expect(codesOf(await api.upsertPlacement("home", other, 0))).toEqual(["CONFLICT"]);
  const keep = (arm) =>
    api.mutate(
      "endExperiment",
      { placement: ["ID!", "home"], keep: ["String!", arm], expectedVersion: ["Int", 1] },
      "placement { version }",
    );
  for (const _ of [1, 2]) expect((await keep("b")).placement.version).toBe(2);
  expect(codesOf(await keep("a"))).toEqual(["CONFLICT"]);
});

test("a job is the same only for the same key and input, and an empty key is none", async () => {
  const train = async (kind, key) => {
    const args = { input: ["TrainModelInput!", { kind }], idempotencyKey: ["String", key] };
    return (await api.mutate("trainModel", args, "job { id }")).job.id;
  };
  const id = await train("GPT4REC", "one");
  expect(await train("GPT4REC", "one")).toBe(id);
  expect(await train("GENERATIVE", "one")).not.toBe(id);
  expect(await train("GPT4REC", "")).not.toBe(await train("GPT4REC", ""));
});

test.each(["one", ""])("a key made with %j replaces no key of another name", async (key) => {
  const create = async (name) => {
    const input = { name: `${name} ${key}.`, scopes: ["READ"] };
    const args = { input: ["ApiKeyInput!", input], idempotencyKey: ["String", key] };
    return (await api.mutate("createApiKey", args, "secret")).secret;
  };
  for (const secret of [await create("first"), await create("second")])
    expect(await api.as(secret).failure("{ items { totalCount } }")).toBe("");
});
