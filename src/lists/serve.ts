// Serves a list: makes it, reads its items, and notes it for the reports.

import { randomUUID } from "node:crypto";
import type { Shop } from "../shop/shop.js";
import type { Item } from "../store/catalog/item-types.js";
import { makeList } from "./make-list.js";
import type { Page } from "./page.js";
import type { PageRequest } from "./request.js";
import { type Stage, Stopwatch } from "./stopwatch.js";

export interface ServedPage extends Page {
  items: Item[];
  requestId: string;
  stagesMs: Record<Stage, number>;
}

/** A preview is left out of the reports, and so is a page for a caller who turns out not to be `allowed`. */
export async function serveList(
  shop: Shop,
  request: PageRequest,
  { isPreview = false, allowed }: { isPreview?: boolean; allowed?: Promise<unknown> } = {},
): Promise<ServedPage> {
  const watch = new Stopwatch();
  const page = {
    ...(await withItems(shop, request, watch)),
    requestId: randomUUID(),
    stagesMs: watch.stagesMs,
  };
  await allowed;
  if (isPreview) return page;
  shop.requests.note({
    requestId: page.requestId,
    placementId: request.placement ?? null,
    phaseId: page.steps.plan.phaseId ?? null,
    arm: page.arm,
    userId: request.userId,
    offset: page.offset,
    entries: page.entries,
    // A page that is meant to be empty is not short.
    asked: page.isHeldOut ? page.entries.length : request.first,
    elapsedMs: Object.values(watch.stagesMs).reduce((sum, ms) => sum + ms),
  });
  return page;
}

/** If an item is deleted before it is read, the list is made again. */
async function withItems(
  shop: Shop,
  request: PageRequest,
  watch: Stopwatch,
): Promise<Page & { items: Item[] }> {
  for (;;) {
    const page = await makeList(shop, request, watch);
    const items = await shop.shown.read(page.entries.map(({ item }) => item));
    watch.lap("load");
    if (items.every((item): item is Item => item?.parentNumber === null)) return { ...page, items };
  }
}

/** Loads what the first requests would otherwise wait for, with this model or the active one. */
export async function warmUp(shop: Shop, model?: string): Promise<void> {
  await shop.countsAt(await shop.read());
  await makeList(shop, { first: 1 });
  const { items } = shop.constraints;
  const [item] = items.roots;
  const recentItemIds = item === undefined ? [] : [items.idOf(item)];
  await makeList(shop, { first: 1, recentItemIds, options: { model, strategy: "BEAM" } });
}
