import { expect, test } from "vitest";
import { makeList } from "../../src/lists/make-list.js";
import { isDueAfresh, lineageOf } from "../../src/models/kinds/generative/lineage.js";
import { parseGenerativeSettings } from "../../src/models/kinds/generative/settings.js";
import { Shop } from "../../src/shop/shop.js";
import { deleteItems, upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { findActiveModel } from "../../src/store/models/models.js";
import { Random } from "../../src/tensor/random.js";
import { evaluate } from "../../src/training/evaluation/evaluate.js";
import { trainAndJudge } from "../../src/training/rollout.js";
import { trainModel } from "../../src/training/train-model.js";
import { temporaryDatabase } from "../support/database.js";
import { historiesOf } from "../support/histories.js";
import { visitsInTurn } from "../support/visits.js";

const db = await temporaryDatabase();
const random = new Random(1);
const ids = Array.from({ length: 60 }, (_, at) => `item-${at}`);
const visit = visitsInTurn();
const walk = (from, length) => Array.from({ length }, (_, step) => ids[(from + step) % ids.length]);

await upsertItems(
  db,
  ids.map((id, at) => ({ id, title: `Thing ${at} of shelf ${at % 6}` })),
);
await recordEvents(
  db,
  Array.from({ length: 600 }, (_, user) => visit(`old-${user}`, walk(random.below(60), 6))).flat(),
);
const settings = { epochs: 12, batchSize: 64 };
const first = await trainModel(db, { kind: "generative", settings, activate: true });
const shop = await Shop.open(db);
const nightly = () =>
  trainAndJudge(db, { kind: "generative", settings, activate: true, isScheduled: true }, {});

/** By the decoder alone, since the live counts know of new events anyway. */
async function after(model, recentItemIds) {
  const { entries } = await makeList(shop, {
    first: 3,
    recentItemIds,
    options: { model, rescore: false },
  });
  return entries.map(({ item }) => shop.constraints.items.idOf(item));
}

const codesIn = (model, some) =>
  shop.models.use(model, ({ client }) =>
    client.threads.onAny("semanticIds", shop.constraints.items.rootsOf(some)),
  );

test("a scheduled training goes on from the active model: it learns what is new, forgets nothing, and moves no ID", async () => {
  await deleteItems(db, ["item-0"]);
  await upsertItems(db, [{ id: "novel", title: "Something else" }]);
  await recordEvents(
    db,
    Array.from({ length: 200 }, (_, user) => visit(`new-${user}`, [...walk(9, 2), "novel"])).flat(),
  );
  const { modelId, note } = await nightly();
  const model = await findActiveModel(db);
  expect([model.id, model.settings.continueFrom, note]).toEqual([modelId, first.id, undefined]);
  expect(model.report.validation.events).toBeGreaterThan(100);

  expect(await after(first.id, walk(9, 2))).not.toContain("novel");
  expect(await after(modelId, walk(9, 2))).toContain("novel");
  for (const from of [20, 30, 40])
    expect((await after(modelId, walk(from, 2)))[0]).toBe(ids[from + 2]);
  expect(await codesIn(modelId, ids.slice(1))).toEqual(await codesIn(first.id, ids.slice(1)));
  const all = await codesIn(modelId, [...ids.slice(1), "novel"]);
  expect(new Set(all.map(String)).size).toBe(ids.length);
});

test("a night with no new events gives a model with no figures, which is activated", async () => {
  const { modelId, note } = await nightly();
  const { id, report } = await findActiveModel(db);
  expect([id, note, report.validation, report.warnings]).toEqual([
    modelId,
    undefined,
    undefined,
    [],
  ]);
});

test("with other settings, a scheduled training starts afresh", async () => {
  const task = { kind: "generative", settings: { epochs: 1 }, activate: false, isScheduled: true };
  const { modelId: id } = await trainAndJudge(db, task, {});
  const model = await db.prisma.model.findUnique({ where: { id } });
  expect(model.settings).toMatchObject({ continueFrom: "none", epochs: 1 });
});

test("a full training is due after six that continued, or once the data has changed by a quarter", () => {
  const given = parseGenerativeSettings({ continueFrom: "auto" });
  const events = (count) => historiesOf([Array(count).fill(0)]);
  const lineage = lineageOf(parseGenerativeSettings({}), 100, events(100));
  const isDue = (continuations, itemCount, eventCount) =>
    isDueAfresh({ ...lineage, continuations }, given, itemCount, events(eventCount));
  expect([isDue(5, 125, 125), isDue(5, 80, 80)]).toEqual([false, false]);
  expect([isDue(6, 100, 100), isDue(0, 126, 100), isDue(0, 100, 126), isDue(0, 100, 79)]).toEqual(
    Array(4).fill(true),
  );
});

test("what cannot be continued is refused with the cause", async () => {
  const train = (given, kind = "generative") =>
    trainModel(db, { kind, settings: given, activate: false });
  const other = await train({ epochs: 1, hidden: "8", ranker: false }, "diffrec");
  await expect(train({ continueFrom: other.id })).rejects.toThrow(
    `The model "${other.id}" cannot be continued, since it is of another kind`,
  );
  await expect(train({ continueFrom: "yesterday" })).rejects.toThrow(
    'There is no model "yesterday".',
  );
  await expect(train({ continueFrom: first.id, width: 8 })).rejects.toThrow(
    'A model that is continued keeps its settings, so "width" cannot be given with "continueFrom". Leave out one of them.',
  );
  const models = [{ name: "a", kind: "generative", settings: { continueFrom: "auto" } }];
  await expect(evaluate(db, { models, protocol: "time", split: "test" })).rejects.toThrow(
    "so an evaluation cannot continue one",
  );
  await shop.close();
});
