// The overview is true, and keeps itself current.

import { expect, test } from "vitest";
import { trainQuickly } from "../support/server.js";
import { eventually, signInTo, startShop } from "./console.js";

const { db, api, demo } = await startShop();

test("it names the real next step as the shop changes, with no reload", async (context) => {
  const { page, button, link } = await signInTo(api, context);
  const expectSteps = (pattern) =>
    eventually(() => page.getByRole("region", { name: "Next steps" }).textContent()).toMatch(
      pattern,
    );
  await expectSteps(/^There is no model.*Train one$/);

  await db.pool.query(`INSERT INTO "Job" (id, kind, task, state, "heartbeatAt")
    VALUES ('first', 'TRAINING', '{}', 'RUNNING', now() + interval '1 hour')`);
  await expectSteps(/^The first model is being trained.*Follow it$/);
  const error =
    "None of the 5 events names an item in the catalog. Run: espalier import items FILE";
  await db.pool.query(`UPDATE "Job" SET state = 'FAILED', error = $1`, [error]);
  await expectSteps(
    /^The last training failed. None of the 5 events names an item in the catalog. Upload a fileSee the job$/,
  );

  const model = await trainQuickly(db, { activate: false });
  await expectSteps(/^A model is ready, and not active yet. Activate$/);
  const setFigure = (ndcg) =>
    db.pool.query(`UPDATE "Model" SET report = report || $1::jsonb WHERE id = $2`, [
      JSON.stringify({
        validation: {
          events: 100,
          model: { ndcg, recall: 0 },
          popularity: { ndcg: 0.1, recall: 0 },
        },
      }),
      model.id,
    ]);
  await setFigure(0.05);
  await button("Activate").click();
  await expectSteps(/^The active model is behind best sellers.*See the models$/);
  await setFigure(0.2);
  await expectSteps(/^All is well/);

  await api.upsertSet("law", { rule: "price < 0", enforced: true });
  await expectSteps(/^Every list is empty/);
  await link("Open law").waitFor();
  await api.deleteSet("law");
});

test("a stored model is compared with the baselines on what came after its training, and nothing is trained", async (context) => {
  const { id } = await trainQuickly(db);
  const { page, button, see } = await signInTo(api, context, { path: "/models" });
  await button("Compare with the baselines").click();
  await see("That needs 30 orders or other events from after its training, and there are 0.");
  expect(await page.getByText("The comparison is under Jobs").count()).toBe(0);

  const purchases = demo.events
    .filter(({ type, userId }) => type === "purchase" && userId)
    .slice(0, 120);
  await api.recordEvents(
    purchases.map(({ userId, itemId }, at) => ({
      userId,
      itemId,
      type: "purchase",
      orderId: `later-${at}`,
    })),
  );
  await page.reload();
  await button("Compare with the baselines").click();
  await page
    .getByRole("table")
    .filter({ hasText: "NDCG@10 in the replay" })
    .getByRole("row", { name: id })
    .waitFor();
  const { evaluation } = (await api.ask("{ jobs(first: 1) { nodes { evaluation } } }")).jobs
    .nodes[0];
  expect(evaluation.trainings).toEqual([]);
  expect(evaluation.tasks[0]).toMatchObject({ task: "next order", questions: 40 });
  expect(evaluation.tasks[0].results.map(({ name }) => name)).toEqual(
    expect.arrayContaining([id, "best sellers"]),
  );
});
