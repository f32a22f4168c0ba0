// Times reports on a shop with some logged lists against one with ten times as many, over the same 30 days.
// Usage: npm run bench:reports -- [LISTS]. With DATABASE_URL, each shop is a new database on that server.

import { randomUUID } from "node:crypto";
import { Dice } from "../src/demo/dice.js";
import { armOf } from "../src/lists/placements/resolve.js";
import { bringUpToDate } from "../src/lists/reports/current.js";
import { commandLine } from "../src/store/author.js";
import { writeAs } from "../src/store/catalog/constraint-sets.js";
import { upsertItems } from "../src/store/catalog/items.js";
import { storePlacement } from "../src/store/config/placements.js";
import { type Database, openDatabase } from "../src/store/database/database.js";
import { recordEvents } from "../src/store/events/record.js";
import type { EventInput } from "../src/store/inputs.js";
import { dayMs } from "../src/store/ledger/days.js";
import { logPages } from "../src/store/ledger/ledger.js";
import type { NewPage } from "../src/store/ledger/pages.js";
import { ScratchShops } from "./scratch-shops.js";
import { startServer } from "./server.js";
import { interleave, printRatio } from "./timing.js";

const fewer = Number(process.argv[2] ?? 100_000);
const [days, listsPerWrite, listsPerUser] = [30, 500, 10];
const items = Array.from({ length: 4_000 }, (_, item) => item);
const placements = ["home", "product-page", "cart"];
const arms = ["old", "new"].map((name) => ({ name, weight: 1 }));
const startMs = Date.now() - days * dayMs;

/** A tenth of the lists get a click, and a fifth of those a purchase that names no list. */
async function fill(db: Database, lists: number): Promise<void> {
  const dice = new Dice(1);
  await upsertItems(
    db,
    items.map((item) => ({ id: `item-${item}`, title: `Item ${item}` })),
  );
  for (const id of placements) {
    await writeAs(db, commandLine, (write) =>
      storePlacement(write, id, { definition: { arms }, uses: [] }, new Date(startMs)),
    );
  }
  let [loggingMs, creditingMs, eventCount] = [0, 0, 0];
  for (let done = 0; done < lists; done += listsPerWrite) {
    const events: EventInput[] = [];
    const pages = Array.from({ length: listsPerWrite }, (_, at): NewPage => {
      const createdMs = Math.floor(startMs + ((done + at) / lists) * days * dayMs);
      const [id, userId] = [
        randomUUID(),
        `user-${Math.floor(dice.between(0, lists / listsPerUser))}`,
      ];
      const placementId = dice.pick(placements);
      const shown = Array.from({ length: 10 }, () => dice.pickPopular(items));
      const event = {
        userId,
        itemId: `item-${dice.pickPopular(shown)}`,
        occurredAt: new Date(createdMs + 1),
      };
      if (dice.chance(0.1)) {
        events.push({ ...event, type: "view", requestId: id });
        if (dice.chance(0.2))
          events.push({ ...event, type: "purchase", orderId: id, value: dice.between(5, 80) });
      }
      const [phaseId, arm] = [
        placements.indexOf(placementId) + 1,
        armOf(placementId, arms, userId)?.name ?? null,
      ];
      return {
        id,
        userId,
        createdMs,
        placementId,
        phaseId,
        arm,
        offset: 0,
        items: shown,
        sources: "MMMMMMMCCP",
      };
    });
    loggingMs += await timeOf(() => logPages(db, pages));
    await recordEvents(db, events);
    eventCount += events.length;
    creditingMs += await timeOf(() => bringUpToDate(db));
  }
  console.log(
    `${lists} lists: logging one took ${(loggingMs / lists).toFixed(3)} ms, and crediting an event ${(creditingMs / eventCount).toFixed(3)} ms.`,
  );
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const beforeMs = performance.now();
  await work();
  return performance.now() - beforeMs;
}

const figures = "clicks conversions revenue";
const tables = `total { lists ${figures} revenueShare } days { day lists ${figures} } positions { position shown ${figures} }
  sources { source shown ${figures} } placements { placement ${figures} } items { itemId title revenue }`;
const rates = "arm users clickRate { value low high } revenuePerUser { value low high }";
const queries = {
  "The shop's earnings": `{ earnings { ${tables} } }`,
  "A placement's earnings": `{ placement(id: "home") { earnings { ${tables} } } }`,
  "An experiment, with its history": `{ placement(id: "home") { report {
    arms { ${rates} requests ${figures} } verdicts { winner daysLeft } history { day arms { ${rates} } } } } }`,
};

const shops = await ScratchShops.open();
const servers = [];
try {
  for (const lists of [fewer, 10 * fewer]) {
    const { settings, location } = await shops.add();
    const db = await openDatabase(location);
    await fill(db, lists).finally(() => db.close());
    servers.push(await startServer(["serve"], settings));
  }
  const [small, large] = servers;
  for (const [name, query] of Object.entries(queries)) {
    const times = await interleave(
      { small: () => () => small.ask(query), large: () => () => large.ask(query) },
      10,
    );
    printRatio(`${name}, for ten times the lists`, times.large, times.small);
  }
} finally {
  for (const server of servers) await server.stop();
  await shops.close();
}
