// Which page gets the credit for an event, and how much of a purchase's money is left after returns.

import type { PastEvent } from "../events/past-event.js";
import { afterRefunds } from "../events/returns.js";
import type { EventType, EventTypes } from "../events/types.js";
import type { Calendar } from "./days.js";
import { type Place, placeOn, type Shown } from "./pages.js";

export interface LedgerEvent extends Pick<PastEvent, "number" | "itemId" | "type" | "orderId"> {
  userId: string | null;
  /** The number of the item, or of a variant's parent. Null if there is no such item. */
  item: number | null;
  isVariant: boolean;
  occurredMs: number;
  isLocal: boolean | null;
  quantity: number | null;
  value: number | null;
  /** False for a value of format 1, which may be a quantity. */
  isMoney: boolean;
  byToken: boolean;
  requestId: string | null;
}

export interface Credit {
  number: number;
  userId: string | null;
  atMs: number;
  day: number;
  item: number | null;
  outcome: EventType["countsAs"];
  isPurchase: boolean;
  revenue: number;
  /** Where the item stood that led to it. */
  place: Place | null;
  /** Null for a purchase that names its page. */
  clickedMs: number | null;
}

export interface Rules {
  types: EventTypes;
  calendar: Calendar;
  windowMs: number;
  /** A purchase from before this has a credit only if a page led to it. */
  sinceMs: number;
}

/** What is known about one owner. */
export interface Case {
  /** Their events from some time on. */
  events: LedgerEvent[];
  /** The purchases and returns of the same orders that are stored under another owner. */
  otherLines: LedgerEvent[];
  /** The credits that those events have so far, and those of the clicks before them. */
  credits: ReadonlyMap<number, Credit>;
  earlierClicks: Credit[];
  pages: ReadonlyMap<string, Shown>;
}

type Click = Pick<Credit, "atMs" | "number" | "item" | "place">;
type Dated = LedgerEvent & Pick<Credit, "atMs" | "day">;

export function creditsOf(known: Case, rules: Rules): Credit[] {
  const { types, windowMs, sinceMs } = rules;
  const events = withoutEchoes(known.events, types).map((event) => dated(event, known, rules));
  const others = known.otherLines.map((event) => dated(event, known, rules));
  const money = moneyKept([...events, ...others], types);
  const lastClicks = new Map<number | null, Click>();
  const credits: Credit[] = [];
  for (const event of [...events, ...clicksBefore(known)].sort(inTurn)) {
    if (!("type" in event)) {
      lastClicks.set(event.item, event);
      continue;
    }
    const { number, userId, atMs, day, item } = event;
    const [outcome, isPurchase] = [types.of(event.type).countsAs, types.isPurchase(event)];
    const isMadeUp = event.byToken && item === null;
    if (types.isReturn(event) || isMadeUp || (outcome === "NOTHING" && !isPurchase)) continue;
    const revenue = isPurchase ? (money.get(number) ?? 0) : 0;
    const credit = { number, userId, atMs, day, item, outcome, isPurchase, revenue };
    const place = placeNamedBy(event, known);
    const click = item === null ? undefined : lastClicks.get(item);
    if (place) {
      credits.push({ ...credit, place, clickedMs: isPurchase ? null : atMs });
      if (!isPurchase) lastClicks.set(item, { atMs, number, item, place });
    } else if ((isPurchase || outcome === "CONVERSION") && click && atMs - click.atMs <= windowMs) {
      credits.push({ ...credit, place: click.place, clickedMs: click.atMs });
    } else if (isPurchase && atMs >= sinceMs) {
      credits.push({ ...credit, place: null, clickedMs: null });
    }
  }
  return credits;
}

/** The same for an order's lines of one product, whichever variants they name. */
export function lineKeyOf({ orderId, item }: LedgerEvent): string {
  return `${item} ${orderId}`;
}

/**
 * A shop's pages often report the product, and its till the variant. Where an order has both, only the
 * variants were sold, and the product's line just tells which page led to them.
 */
function withoutEchoes(events: LedgerEvent[], types: EventTypes): LedgerEvent[] {
  const lines = events.filter((event) => event.orderId !== null && types.isPurchase(event));
  const ofVariants = new Set(lines.filter(({ isVariant }) => isVariant));
  const keys = new Set(Array.from(ofVariants, lineKeyOf));
  const echoes = new Set(lines.filter((line) => !line.isVariant && keys.has(lineKeyOf(line))));
  const byKey = new Map(Array.from(echoes, (line) => [lineKeyOf(line), line]));
  return events.flatMap((event) => {
    if (echoes.has(event)) return [];
    const echo = ofVariants.has(event) && event.requestId === null && byKey.get(lineKeyOf(event));
    return echo ? { ...event, requestId: echo.requestId, byToken: echo.byToken } : event;
  });
}

function inTurn(a: Omit<Click, "place">, b: Omit<Click, "place">): number {
  return a.atMs - b.atMs || a.number - b.number;
}

function dated(event: LedgerEvent, { credits }: Case, { calendar }: Rules): Dated {
  const { occurredMs, isLocal, number } = event;
  return {
    ...event,
    ...(isLocal
      ? calendar.readLocal(occurredMs)
      : { atMs: occurredMs, day: calendar.dayOf(occurredMs) }),
    // A variant that has been deleted since no longer tells its parent.
    item: credits.get(number)?.item ?? event.item,
  };
}

/** Also those that only a purchase's credit still tells of, since their events have expired. */
function clicksBefore({ events, credits, earlierClicks }: Case): Click[] {
  const named = new Set(events.map(({ requestId }) => requestId));
  const remembered = events.flatMap(({ number }) => {
    const { item = null, place, clickedMs } = credits.get(number) ?? {};
    return place && clickedMs != null && !named.has(place.requestId)
      ? { atMs: clickedMs, number: -1, item, place }
      : [];
  });
  return [...earlierClicks, ...remembered];
}

function placeNamedBy(event: Dated, { pages, credits }: Case): Place | undefined {
  if (event.requestId === null) return undefined;
  const page = pages.get(event.requestId);
  if (!page) {
    // A page that has expired keeps the credit that it had.
    const { place } = credits.get(event.number) ?? {};
    return place?.requestId === event.requestId ? place : undefined;
  }
  return event.byToken && page.userId !== event.userId ? undefined : placeOn(page, event.item);
}

/** By the number of each purchase. */
function moneyKept(events: Dated[], types: EventTypes): Map<number, number> {
  const items = new Map(events.map(({ itemId, item }) => [itemId, item ?? itemId]));
  const deeds = events.toSorted(inTurn).map((event) => ({
    ...event,
    rating: null,
    // Where times are vague, a return is as late as it can be, and a purchase as early.
    seconds: (types.isReturn(event) ? event.atMs : event.occurredMs) / 1000,
    // A negative value of format 1 still marks a return, which is then measured in pieces.
    ...(event.isMoney ? {} : { value: null, quantity: (event.value ?? 0) < 0 ? -1 : null }),
  }));
  const kept = afterRefunds(deeds, types, (id) => items.get(id));
  return new Map(kept.map(({ number, value }) => [number, value ?? 0]));
}
