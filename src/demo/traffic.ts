// Plays the demo's last month: its shoppers get real lists, click on what suits them, and buy at a
// till that names no list. So every figure in the reports is one that the server has counted.

import { editPlacement, type PlacementEdit } from "../lists/placements/edit.js";
import { bringUpToDate } from "../lists/reports/current.js";
import type { PageRequest } from "../lists/request.js";
import { serveList } from "../lists/serve.js";
import type { TrainingProgress } from "../models/learning.js";
import { Shop as LiveShop } from "../shop/shop.js";
import { commandLine } from "../store/author.js";
import type { Item } from "../store/catalog/item-types.js";
import type { Database } from "../store/database/database.js";
import { recordEvents } from "../store/events/record.js";
import type { EventInput } from "../store/inputs.js";
import { hasLoggedPages } from "../store/ledger/pages.js";
import { dayMs } from "./catalog.js";
import { Dice } from "./dice.js";
import type { Shop } from "./shop.js";

export const trafficDays = 30;
const [roundsPerDay, visitsPerRound, minuteMs] = [4, 25, 60_000];
/** The home page is tested against best sellers until this day. */
const lastTestDay = 21;
const homeArms = [
  { name: "personal", weight: 1 },
  { name: "best-sellers", weight: 1, serves: "BEST_SELLERS" },
];

interface Watcher {
  signal?: AbortSignal;
  report?(progress: TrainingProgress): void;
}

type Goods = { category: string; price: number };

/** It does nothing to a shop that has served a list already. */
export async function playTraffic(
  today: Database,
  demo: Shop,
  { signal, report }: Watcher = {},
): Promise<void> {
  if (await hasLoggedPages(today)) return;
  const endMs = today.clock();
  let nowMs = endMs - trafficDays * dayMs;
  const db = { ...today, clock: (): number => nowMs };
  const shop = await LiveShop.open(db);
  const editHome = (change: PlacementEdit["change"]): Promise<unknown> =>
    editPlacement(db, shop.constraints, {
      id: "home",
      change,
      author: commandLine,
      hidden: new Set(),
    });
  // The docs' examples rest on the first user's history, so they stay at home.
  const [dice, shoppers] = [new Dice(3), shoppersOf(demo).slice(1)];
  const total = trafficDays * roundsPerDay;
  try {
    await editHome({ input: { arms: homeArms } });
    for (let round = 0; round < total; round++) {
      signal?.throwIfAborted();
      nowMs = Math.floor(endMs - (total - round - 0.5) * (dayMs / roundsPerDay));
      if (round === lastTestDay * roundsPerDay) await editHome({ keep: "personal" });
      const count = Math.round(visitsPerRound * dice.between(0.6, 1.4));
      const visits = Array.from({ length: count }, (_, at) =>
        visit(shop, dice.pick(shoppers), new Dice(1000 * round + at), `till-${round}-${at}`),
      );
      const events = (await Promise.all(visits)).flat();
      await recordEvents(
        today,
        events.filter(({ occurredAt }) => Number(occurredAt) <= endMs),
      );
      report?.({ stage: "Playing a month of traffic", done: round + 1, total });
    }
    await bringUpToDate(db, { logPages: () => shop.requests.flush() });
  } finally {
    await shop.close();
  }
}

interface Shopper {
  userId: string;
  /** Those that they have looked at or bought from before. */
  categories: Set<string>;
}

function shoppersOf({ items, users, events }: Shop): Shopper[] {
  const categoryOf = new Map(
    items.map(({ id, attributes }) => [id, (attributes as Goods).category]),
  );
  const byId = new Map(users.map(({ id }) => [id, { userId: id, categories: new Set<string>() }]));
  for (const { userId, itemId } of events)
    byId.get(userId as string)?.categories.add(categoryOf.get(itemId) as string);
  return [...byId.values()];
}

/** From the home page to a product, and perhaps on to one beside it. */
async function visit(
  shop: LiveShop,
  { userId, categories }: Shopper,
  dice: Dice,
  orderId: string,
): Promise<EventInput[]> {
  const events: EventInput[] = [];
  const after = (minutes: number): Date => new Date(shop.db.clock() + minutes * minuteMs);
  const goodsOf = (item: Item): Goods => item.attributes as Goods;
  let request: Partial<PageRequest> = { placement: "home" };
  for (const minute of [1, 2]) {
    const { items, requestId } = await serveList(shop, { ...request, userId, first: 10 });
    const item = items.find((one, at) =>
      dice.chance((categories.has(goodsOf(one).category) ? 0.15 : 0.02) / Math.sqrt(at + 1)),
    );
    if (!item) break;
    const line = { userId, itemId: item.id };
    events.push({ ...line, type: "view", requestId, occurredAt: after(minute) });
    if (dice.chance(0.25)) {
      const sale = { ...line, orderId, quantity: 1, value: goodsOf(item).price };
      events.push({ ...sale, type: "purchase", occurredAt: after(10) });
      if (dice.chance(0.08))
        events.push({ ...sale, type: "refund", occurredAt: after(4 * 24 * 60) });
    }
    request = { placement: "product-page", kind: "similar", similarTo: item.id };
  }
  return events;
}
