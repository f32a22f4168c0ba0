// Fills a page place by place: a pin if one stands there, else a quota that is due, else the best item.

import { type Bitmap, numbersIn } from "../../engine/bitmap.js";
import type { EligibleItems } from "../../engine/live-tries.js";
import type { Layout } from "../../store/config/placement-definition.js";
import type { OpenFeed, PageEntry } from "../open-feed.js";
import { Caps } from "./caps.js";
import { dueQuotas } from "./quotas.js";
import { Supply } from "./supply.js";

type Parts = Required<Omit<Layout, "where" | "options">>;
/** By place in the feed, from 0. */
type Places = Map<number, PageEntry>;

interface Filled {
  entries: PageEntry[];
  /** Whether a quota took an item whose cap the ordinary items before it had used up. */
  isOverdrawn: boolean;
}

export async function arrange(feed: OpenFeed, layout: Parts): Promise<PageEntry[]> {
  const fixed = pinsOf(feed, layout);
  const { offers } = feed.constraints.selection(feed.filter);
  const { entries, isOverdrawn } = await fill(feed, offers, layout, new Map(fixed));
  if (!isOverdrawn) return entries;
  // The quotas' members keep their places, and the other items are chosen again around them.
  const sets = layout.quotas.map(({ constraintSet }) => inside(feed, constraintSet).items);
  for (const [at, entry] of entries.entries()) {
    if (entry.source !== "PINNED" && sets.some((set) => set.has(entry.item)))
      fixed.set(feed.shown.length + at, entry);
  }
  return (await fill(feed, offers, { ...layout, quotas: [] }, fixed)).entries;
}

function inside({ constraints, filter }: OpenFeed, setId: string): EligibleItems {
  return constraints.eligible(constraints.inside(filter, setId));
}

/** A pin is one of the eligible items or is dropped, so it overrides no filter, set or block. */
function pinsOf({ constraints, eligible, masked, shown }: OpenFeed, { pins }: Parts): Places {
  const places: Places = new Map();
  const taken = new Set<number>();
  for (const { itemId, position } of pins.toSorted((a, b) => a.position - b.position)) {
    const [item] = constraints.items.listedAs([itemId]);
    const isOpen =
      item !== undefined && eligible.items.has(item) && !masked.has(item) && !taken.has(item);
    if (!isOpen || position <= shown.length || places.has(position - 1)) continue;
    places.set(position - 1, { item, score: 0, source: "PINNED" });
    taken.add(item);
  }
  return places;
}

async function fill(feed: OpenFeed, offers: Bitmap, layout: Parts, fixed: Places): Promise<Filled> {
  const { constraints, eligible, masked, shown, size } = feed;
  const end = shown.length + size;
  const boosts = layout.boosts.map(({ constraintSet, factor }) => ({
    items: inside(feed, constraintSet).items,
    factor,
  }));
  const held = new Set(Array.from(fixed.values(), ({ item }) => item));
  const draft = { feed, held, caps: new Caps(constraints, offers, layout.caps), boosts };
  const { caps } = draft;
  /** Counts only what ordinary items must give way to: pins, and the quotas' members. */
  const firmCaps = new Caps(constraints, offers, layout.caps);
  for (const [place, { item }] of fixed) {
    if (place < end) for (const counts of [caps, firmCaps]) counts.count(item);
  }

  const main = new Supply(draft, eligible);
  const quotas = layout.quotas.map((quota) => {
    const within = inside(feed, quota.constraintSet);
    const share = Math.min(size, quota.count * (Math.ceil(size / quota.every) + 1));
    const supply = new Supply(draft, within, share);
    const reserve = new Supply({ ...draft, caps: firmCaps }, within, share);
    return { ...quota, items: within.items, supply, reserve };
  });
  await Promise.all([main, ...quotas.map(({ supply }) => supply)].map((supply) => supply.refill()));

  const items = [...shown];
  let isOverdrawn = false;
  async function choose(): Promise<PageEntry | undefined> {
    for (const { supply, reserve, constraintSet } of dueQuotas(quotas, items, fixed)) {
      const entry = (await supply.next()) ?? (caps.areActive ? await reserve.next() : undefined);
      if (!entry) continue;
      isOverdrawn ||= !caps.admit(entry.item);
      return { ...entry, quota: constraintSet };
    }
    return (await main.next()) ?? takeLaterPin();
  }
  const laterPins = (): [number, PageEntry][] => [...fixed].filter(([place]) => place >= end);
  /** A list that ends before a pin's place ends with the pin. */
  function takeLaterPin(): PageEntry | undefined {
    const pin = laterPins().find(([, { item }]) => caps.admit(item));
    if (pin) fixed.delete(pin[0]);
    return pin?.[1];
  }

  const entries: PageEntry[] = [];
  while (entries.length < size) {
    let entry = fixed.get(items.length) ?? (await choose());
    if (!entry) {
      caps.liftFor([
        ...numbersIn(eligible.items).filter((item) => !masked.has(item) && !held.has(item)),
        ...laterPins().map(([, { item }]) => item),
      ]);
      entry = (await choose()) as PageEntry;
    }
    const { item } = entry;
    if (!fixed.has(items.length)) {
      caps.count(item);
      if (quotas.some((quota) => quota.items.has(item))) firmCaps.count(item);
    }
    held.add(item);
    items.push(item);
    entries.push(entry);
  }
  return { entries, isOverdrawn };
}
