import { expect, test, vi } from "vitest";
import { whyClearlyWorse } from "../../src/training/rollout.js";
import { temporaryDatabase } from "../support/database.js";
import { adminKey, startServer } from "../support/server.js";
import { stockAndTrain } from "../support/shop.js";

const db = await temporaryDatabase();
const api = await startServer({ ...db, limits: { ...db.limits, silenceSeconds: 6 } });
const fields = "id state stage error note scheduled evaluation model { id active }";
const train = (input) =>
  api.mutate("trainModel", { input: ["TrainModelInput!", input] }, "job { id }");
const schedule = (input) =>
  api.mutate(
    "setTrainingSchedule",
    { input: ["TrainingScheduleInput", input] },
    "trainingSchedule { nextRunAt }",
  );
const deleteModel = (id) => api.mutate("deleteModel", { id: ["ID!", id] }, "deletedId");
const newestComesTo = (expected) =>
  vi.waitFor(
    async () => {
      const [job] = (await api.ask(`{ jobs(first: 1) { nodes { ${fields} } } }`)).jobs.nodes;
      expect(job).toMatchObject(expected);
      return job;
    },
    { timeout: 100_000, interval: 100 },
  );
let shop = null;

test("a job that cannot succeed fails once, with the cause", async () => {
  const metrics = async () => {
    const headers = { authorization: `Bearer ${adminKey}` };
    return (await fetch(new URL("/metrics", api.url), { headers })).text();
  };
  expect(await metrics()).toContain('espalier_jobs{kind="TRAINING",state="FAILED"} 0\n');
  await train({});
  await newestComesTo({
    state: "FAILED",
    error: "There are no events to learn from. Run: espalier import events FILE",
  });
  expect(await metrics()).toContain('espalier_jobs{kind="TRAINING",state="FAILED"} 1\n');
  shop = await stockAndTrain(db, { users: 300 });
});

test("the status names a training that failed after the newest model", async () => {
  const nextStep = async () => (await api.ask("{ status { nextStep } }")).status.nextStep;
  expect(await nextStep()).toBeNull();
  await train({ settings: { content: "supplied" } });
  await expect.poll(nextStep, { timeout: 60_000 }).toMatch(/^The last training failed\. .*vector/);
});

test("a mistake in the input queues nothing", async () => {
  expect(await train({ settings: { epoch: 3 } })).toMatchObject({
    job: null,
    userErrors: [
      {
        code: "INVALID",
        path: ["input", "settings"],
        message: expect.stringContaining('Did you mean "epochs"?'),
      },
    ],
  });
  const evaluation = await api.mutate("evaluateModels", {
    input: ["EvaluationInput!", { within: ["none"] }],
  });
  expect(evaluation.userErrors).toMatchObject([{ code: "NOT_FOUND", path: ["input", "within"] }]);
  for (const [input, path] of [
    [{ cron: "3 * *" }, "cron"],
    [{ cron: "61 * * * *" }, "cron"],
    [{ cron: "0 3 * * *", timeZone: "Berlin" }, "timeZone"],
  ])
    expect((await schedule(input)).userErrors).toMatchObject([
      { code: "INVALID", path: ["input", path] },
    ]);
});

test("a running job can be canceled, and the server answers meanwhile", async () => {
  const { job } = await train({ settings: { epochs: 5000, patience: 5000 } });
  await newestComesTo({ state: "RUNNING", stage: "Training" });
  expect((await api.recommend({ userId: shop.userIds[0] })).model.id).toBe(shop.model.id);
  expect(await api.mutate("cancelJob", { id: ["ID!", job.id] }, "job { state }")).toEqual({
    job: { state: "CANCELED" },
    userErrors: [],
  });
});

test("a trained model takes over, one mutation goes back, and only an idle one can be deleted", async () => {
  await train({ settings: { epochs: 1 } });
  const { model } = await newestComesTo({ state: "SUCCEEDED", model: { active: true } });
  expect((await api.recommend({ userId: shop.userIds[0] })).model.id).toBe(model.id);
  expect((await deleteModel(model.id)).userErrors).toMatchObject([{ code: "IN_USE" }]);

  await api.ask("mutation { activatePreviousModel { model { id } } }");
  expect((await api.recommend({ userId: shop.userIds[0] })).model.id).toBe(shop.model.id);
  expect((await deleteModel(model.id)).deletedId).toBe(model.id);
  await expect(api.recommend({ options: { model: model.id } })).rejects.toThrow(
    "There is no model",
  );
});

test("a schedule makes up for a missed time, and does not activate a model that is clearly worse", async () => {
  const { trainingSchedule } = await schedule({
    cron: "0 3 1 1 *",
    timeZone: "Asia/Tokyo",
    settings: { epochs: 1, continueFrom: "none" },
  });
  expect(trainingSchedule.nextRunAt).toMatch(/-12-31T18:00:00/);
  await db.pool.query(
    `UPDATE "Model" SET report = jsonb_set(report, '{validation,model,ndcg}', '0.9')`,
  );
  await db.pool.query(`UPDATE "TrainingSchedule" SET "nextRunAt" = now() - interval '3 years'`);
  await newestComesTo({
    scheduled: true,
    state: "SUCCEEDED",
    model: { active: false },
    note: expect.stringContaining("against the active model's 0.9000"),
  });
  const { jobs, ...after } = await api.ask(
    "{ jobs { nodes { scheduled } } trainingSchedule { nextRunAt } }",
  );
  expect([jobs.nodes.filter(({ scheduled }) => scheduled).length, after]).toEqual([
    1,
    { trainingSchedule },
  ]);
});

test.each([
  [0.07, 20_000, true],
  [0.076, 20_000, false],
  [0.05, 300, false],
  [0.1, 20_000, false],
])("NDCG of %f on %i events against 0.08 is clearly worse: %s", (ndcg, events, isWorse) => {
  const report = (figure) => ({ validation: { events, model: { ndcg: figure } } });
  expect(whyClearlyWorse(report(ndcg), report(0.08)) !== undefined).toBe(isWorse);
});
