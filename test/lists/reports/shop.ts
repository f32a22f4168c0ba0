// A new shop of a few items for each test, with a clock that the test moves.

import { openDatabase } from "../../../src/store/database/database.js";
import { check } from "../../import/files.js";
import { atEnd } from "../../support/cleanups.js";
import { temporaryDatabase } from "../../support/database.js";
import { needPostgres, startPostgres } from "../../support/postgres.js";
import { startServer } from "../../support/server.js";

export const [hourMs, dayMs] = [3_600_000, 86_400_000];
/** In the past, since an import refuses times that the wall clock has not reached. */
export const startMs = Date.UTC(2026, 2, 2, 10);
export const twoArms = ["old", "new"].map((name) => ({ name, weight: 1 }));

export async function openShop(context, database = "embedded") {
  if (database === "PostgreSQL") needPostgres(context);
  const opened = await (database === "embedded"
    ? temporaryDatabase()
    : openDatabase({ url: startPostgres() }));
  if (database !== "embedded") atEnd(() => opened.close());
  const time = { nowMs: startMs };
  const db = { ...opened, clock: () => time.nowMs };
  const api = await startServer(db);
  await api.upsertItems([
    ...[..."abcdef"].map((id, at) => ({ id, title: `Item ${id}`, attributes: { price: 10 + at } })),
    ...["a-red", "a-blue"].map((id) => ({ id, parentId: "a" })),
  ]);
  await api.upsertPlacement("home", {});
  const wait = (ms) => {
    time.nowMs += ms;
  };
  /** Each step takes a second, so that its order is that of the clock. */
  const step =
    (work) =>
    async (...args) => {
      wait(1000);
      return work(...args);
    };
  const record = step((events, sender = api) => sender.recordEvents([events].flat()));
  return {
    db,
    api,
    time,
    wait,
    record,
    /** Shows exactly these items, in this order. */
    show: step(async (userId, itemIds, placement = "home", sender = api) => {
      const { rank } = await sender.ask(
        `query ($userId: ID, $itemIds: [ID!]!, $placement: ID) {
          rank(userId: $userId, itemIds: $itemIds, placement: $placement) { requestId arm edges { source node { id } } } }`,
        { userId, itemIds, placement },
      );
      return { ...rank, ids: rank.edges.map(({ node }) => node.id) };
    }),
    click: (userId, itemId, { requestId }, sender) => record({ userId, itemId, requestId }, sender),
    buy: (userId, itemId, value, more, sender) =>
      record({ userId, itemId, value, type: "purchase", ...more }, sender),
    merge: step((from, into) =>
      api.mutate("mergeUsers", { from: ["ID!", from], into: ["ID!", into] }),
    ),
    erase: step((id) => api.mutate("deleteUser", { id: ["ID!", id] })),
    configure: (input) =>
      api.mutate("setReportSettings", { input: ["ReportSettingsInput!", input] }),
    browserOf: async (userId) => api.as((await api.createToken({ userId })).token),
    async load(lines) {
      const checked = await check("events", `${lines.join("\n")}\n`, { db });
      return checked.run(db);
    },
    async earnings(fields = "total { revenue }") {
      return (await api.ask(`{ earnings(from: "2026-01-01", to: "2026-12-28") { ${fields} } }`))
        .earnings;
    },
    async report(fields, period = "", id = "home") {
      return (await api.ask(`{ placement(id: "${id}") { report${period} { ${fields} } } }`))
        .placement.report;
    },
  };
}
