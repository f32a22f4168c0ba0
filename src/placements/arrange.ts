// Fills a page place by place: a pin if one stands there, else a quota that is due, else the best item.

import type { Layout } from "../catalog/placement-definition.js";
import type { OpenFeed, PageEntry } from "../recommend/open-feed.js";
import { Caps } from "./caps.js";
import { dueQuotas } from "./quotas.js";
import { Supply } from "./supply.js";

export async function arrange(
  feed: OpenFeed,
  layout: Required<Omit<Layout, "where" | "options">>,
): Promise<PageEntry[]> {
  const { constraints, filter, eligible, masked, shown, size } = feed;
  const inside = (setId: string): OpenFeed["eligible"] =>
    constraints.eligible(constraints.inside(filter, setId));
  const boosts = layout.boosts.map(({ constraintSet, factor }) => ({
    items: inside(constraintSet).items,
    factor,
  }));
  const caps = new Caps(constraints, layout.caps);

  // A pin is one of the eligible items or is dropped, so it overrides no filter, set or block.
  const pins = new Map<number, number>(); // by place in the feed, from 0
  const held = new Set<number>();
  for (const { itemId, position } of layout.pins.toSorted((a, b) => a.position - b.position)) {
    const [item] = constraints.items.listedAs([itemId]);
    const isOpen =
      item !== undefined && eligible.items.has(item) && !masked.has(item) && !held.has(item);
    if (!isOpen || position <= shown.length || pins.has(position - 1)) continue;
    pins.set(position - 1, item);
    held.add(item);
    if (position <= shown.length + size) caps.count(item);
  }

  const draft = { feed, held, caps, boosts };
  const main = new Supply(draft, eligible);
  const quotas = layout.quotas.map((quota) => {
    const within = inside(quota.constraintSet);
    const share = Math.min(size, quota.count * (Math.ceil(size / quota.every) + 1));
    return { ...quota, items: within.items, supply: new Supply(draft, within, share) };
  });
  await Promise.all([main, ...quotas.map(({ supply }) => supply)].map((supply) => supply.refill()));

  const items = [...shown];
  const pinned = (item: number): PageEntry => ({ item, score: 0, source: "PINNED" });
  async function choose(): Promise<PageEntry | undefined> {
    for (const { supply, constraintSet } of dueQuotas(quotas, items, pins)) {
      const entry = await supply.next();
      if (entry) return { ...entry, quota: constraintSet };
    }
    return main.next();
  }
  /** A list that ends before a pin's place ends with the pin. */
  function takeLaterPin(fits: (item: number) => boolean): PageEntry | undefined {
    for (const [place, item] of pins) {
      if (place >= shown.length + size && fits(item) && pins.delete(place)) return pinned(item);
    }
    return undefined;
  }

  const entries: PageEntry[] = [];
  while (entries.length < size) {
    const pin = pins.get(items.length);
    let entry =
      pin === undefined
        ? ((await choose()) ?? takeLaterPin((item) => caps.admit(item)))
        : pinned(pin);
    if (!entry) {
      caps.lift();
      entry = ((await choose()) ?? takeLaterPin(() => true)) as PageEntry;
    }
    if (pin === undefined) caps.count(entry.item);
    held.add(entry.item);
    items.push(entry.item);
    entries.push(entry);
  }
  return entries;
}
