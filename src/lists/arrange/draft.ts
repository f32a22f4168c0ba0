// Step 5 of a list: fills the page place by place, with a pin if one stands there, else with an item
// for a quota that is due, else with the best item that the caps admit.

import { numbersIn } from "../../engine/bitmap.js";
import type { Entry } from "../../models/serving.js";
import type { Allowed } from "../filter.js";
import type { Ranked } from "../rank/rank.js";
import type { Pool, Source } from "../search.js";
import { Caps } from "./caps.js";
import type { BoundLayout } from "./layout.js";
import { dueQuotas } from "./quotas.js";
import { type Arranging, type Filling, Supply } from "./supply.js";

export interface PageEntry extends Entry {
  source: { name: string; shownAs: Source["shownAs"] | "PINNED" };
  /** The set of the quota that put it here. */
  quota?: string;
}

/** By place in the feed, from 0. */
type Places = Map<number, PageEntry>;

interface Filled extends Pick<Filling, "capped"> {
  entries: PageEntry[];
  /** Whether a quota took an item whose cap the ordinary items before it had used up. */
  isOverdrawn: boolean;
}

const pin = { name: "a pin", shownAs: "PINNED" } as const;

export class PageDraft {
  entries: PageEntry[] = [];
  capped: Filling["capped"] = new Map();
  private steps?: Arranging<Filled>;

  constructor(private readonly allowed: Allowed) {}

  /** Takes the pools that were asked for, ranked. Gives those that it needs next, or none when it is done. */
  arrange(ranked: Ranked[]): Pool[] {
    const { layout } = this.allowed;
    if (!layout) {
      this.entries = ranked[0].entries;
      return [];
    }
    this.steps ??= arrangeBy(layout, ranked);
    const step = this.steps.next(ranked[0]);
    if (!step.done) return [step.value];
    [this.entries, this.capped] = [step.value.entries, step.value.capped];
    return [];
  }
}

function* arrangeBy(layout: BoundLayout, ranked: Ranked[]): Arranging<Filled> {
  const fixed: Places = new Map();
  for (const [place, item] of layout.pins) fixed.set(place, { item, score: 0, source: pin });
  const filled = yield* fill(layout, new Map(fixed), ranked);
  if (!filled.isOverdrawn) return filled;
  // The quotas' members keep their places, and the other items are chosen again around them.
  for (const [at, entry] of filled.entries.entries()) {
    if (entry.source !== pin && layout.quotas.some(({ items }) => items.has(entry.item)))
      fixed.set(layout.shown.length + at, entry);
  }
  return yield* fill({ ...layout, quotas: [] }, fixed, []);
}

/** `ranked` holds the layout's pools, or nothing if they do not fit what is `fixed`. */
function* fill(layout: BoundLayout, fixed: Places, ranked: Ranked[]): Arranging<Filled> {
  const { constraints, offers, eligible, masked, shown, size } = layout;
  const end = shown.length + size;
  const held = new Set(Array.from(fixed.values(), ({ item }) => item));
  const caps = new Caps(constraints, offers, layout.caps);
  const filling: Filling = { layout, held, caps, capped: new Map() };
  /** Counts only what ordinary items must give way to: pins, and the quotas' members. */
  const firmCaps = new Caps(constraints, offers, layout.caps);
  for (const [place, { item }] of fixed) {
    if (place < end) for (const counts of [caps, firmCaps]) counts.count(item);
  }

  const main = new Supply(filling, layout, ranked[0]);
  if (ranked.length === 0) yield* main.refill();
  const quotas = layout.quotas.map((quota, at) => ({
    ...quota,
    supply: new Supply(filling, quota, ranked[at + 1]),
    reserve: new Supply({ ...filling, caps: firmCaps }, quota),
  }));

  const items = [...shown];
  let isOverdrawn = false;
  function* choose(): Arranging<PageEntry | undefined> {
    for (const { supply, reserve, constraintSet } of dueQuotas(quotas, items, fixed)) {
      const entry = (yield* supply.next()) ?? (caps.areActive ? yield* reserve.next() : undefined);
      if (!entry) continue;
      isOverdrawn ||= caps.refusing(entry.item) !== undefined;
      return { ...entry, quota: constraintSet };
    }
    return (yield* main.next()) ?? takeLaterPin();
  }
  const laterPins = (): [number, PageEntry][] => [...fixed].filter(([place]) => place >= end);
  /** A list that ends before a pin's place ends with the pin. */
  function takeLaterPin(): PageEntry | undefined {
    const later = laterPins().find(([, { item }]) => !caps.refusing(item));
    if (later) fixed.delete(later[0]);
    return later?.[1];
  }

  const entries: PageEntry[] = [];
  while (entries.length < size) {
    let entry = fixed.get(items.length) ?? (yield* choose());
    if (!entry) {
      caps.liftFor([
        ...numbersIn(eligible.items).filter((item) => !masked.has(item) && !held.has(item)),
        ...laterPins().map(([, { item }]) => item),
      ]);
      entry = (yield* choose()) as PageEntry;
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
  return { entries, isOverdrawn, capped: filling.capped };
}
