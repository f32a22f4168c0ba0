// The shop's latest events, held in memory for its counts. Which ones it holds follows from the
// stored events alone, not from the order in which they were read, so all replicas hold the same.

import type { LoggedEvent } from "../../store/events/log.js";
import { type Moment, oldestFirst } from "../../store/events/past-event.js";
import type { EventTypes } from "../../store/events/types.js";

export interface RecentOrder {
  lines: RecentEvent[];
  /** Those of its lines that count, for quick reading. Missing if it has changed since they were listed. */
  slots?: Int32Array;
}

export interface RecentEvent extends LoggedEvent {
  /** The user, or else the order. */
  person: string;
  /** As `marketKeyOf` gives it. */
  market: string | undefined;
  /** Since 1970, in UTC. */
  day: number;
  weight: number;
  isDropped: boolean;
  /** For a purchase in an order, that order as far as it is held. */
  order: RecentOrder | undefined;
  /** Its item's slot in the counts, which set it. -1 if it does not count, as after a return. */
  slot: number;
}

export interface EventChanges {
  /** The IDs of the items whose events have changed. */
  itemIds: Set<string>;
  /** The orders and runs of events whose pairs have changed. */
  groups: Set<RecentEvent[]>;
}

/** So that no one person can push all the others out. */
const mostPerPerson = 1_000;
/** Outside orders, a person's events that are at most this far apart are a pair. */
export const pairReach = 5;

export class RecentEvents {
  /** Events before this moment are not held. Missing if all are. */
  floor?: Moment;
  /** Since the counts last looked. They start it, as before their first look all is new to them. */
  changes?: EventChanges;
  /** How many events each day has. */
  readonly days = new Map<number, number>();
  /** How many events each market has. */
  readonly markets = new Map<string, number>();
  private readonly byOrder = new Map<string, RecentOrder>();
  /** Both oldest first. */
  private readonly byItem = new Map<string, RecentEvent[]>();
  private readonly byPerson = new Map<string, RecentEvent[]>();
  /** Dropped ones too, until the next `trim`. After it, oldest first. */
  private all: RecentEvent[] = [];
  private isSorted = true;
  private count = 0;
  /** The latest day of an event that was left out because its person had too many. */
  private lastCrowdedDay = -Infinity;

  constructor(
    readonly types: EventTypes,
    private readonly most: number,
  ) {}

  /** How many events from before the floor should be added. */
  get room(): number {
    return this.floor ? Math.max(0, this.most - this.count) : 0;
  }

  get itemIds(): string[] {
    return [...this.byItem.keys()];
  }

  /** Whether no event of this day or a later one is left out. */
  isWholeFrom(day: number): boolean {
    if (day <= this.lastCrowdedDay) return false;
    return !this.floor || [...this.days.keys()].some((held) => held < day);
  }

  of(itemId: string): RecentEvent[] {
    return this.byItem.get(itemId) ?? [];
  }

  /** Oldest first. */
  ofPerson(person: string): RecentEvent[] {
    return this.byPerson.get(person) ?? [];
  }

  touchPairsOf(event: RecentEvent): void {
    if (event.order) {
      event.order.slots = undefined;
      this.changes?.groups.add(event.order.lines);
    } else this.touchNeighborsOf(event);
  }

  /** Of what a person repeats on one day only the latest is held. Adding an event twice changes nothing. */
  add(given: LoggedEvent): void {
    const { types } = this;
    const weight = types.weightOf(given);
    const isTrade = types.isPurchase(given) || types.isReturn(given);
    if ((weight === 0 && !isTrade) || (this.floor && oldestFirst(given, this.floor) < 0)) return;
    const event = recentEventOf(given, weight);
    const own = this.ofPerson(event.person);
    const twin = twinAmong(own, event, isTrade);
    const rival = twin ?? (own.length === mostPerPerson ? own[0] : undefined);
    if (rival && !twin)
      this.lastCrowdedDay = Math.max(this.lastCrowdedDay, Math.min(rival.day, event.day));
    if (rival && oldestFirst(rival, event) >= 0) return;
    fileUnder(this.byPerson, event.person, event);
    fileUnder(this.byItem, event.itemId, event);
    this.changes?.itemIds.add(event.itemId);
    this.days.set(event.day, (this.days.get(event.day) ?? 0) + 1);
    this.countMarket(event, 1);
    if (event.orderId !== null && types.isPurchase(event)) {
      event.order = this.byOrder.get(orderKeyOf(event)) ?? { lines: [] };
      if (event.order.lines.push(event) === 1) this.byOrder.set(orderKeyOf(event), event.order);
    }
    const latest = this.all.at(-1);
    this.isSorted &&= !latest || oldestFirst(latest, event) < 0;
    this.all.push(event);
    this.count++;
    this.touchPlaceOf(event);
    if (rival) this.drop(rival);
  }

  remove(numbers: Set<number>): void {
    if (numbers.size === 0) return;
    for (const event of this.all) if (numbers.has(event.number)) this.drop(event);
  }

  /** Drops the oldest events that are too many. */
  trim(): void {
    if (!this.isSorted) this.all.sort(oldestFirst);
    this.isSorted = true;
    for (let at = 0; this.count > this.most; at++) {
      if (this.all[at].isDropped) continue;
      this.drop(this.all[at]);
      this.floor = { seconds: this.all[at].seconds, number: this.all[at].number + 1 };
    }
    if (this.all.length > 1.02 * this.count)
      this.all = this.all.filter(({ isDropped }) => !isDropped);
  }

  private countMarket({ market }: RecentEvent, change: number): void {
    if (market === undefined) return;
    const count = (this.markets.get(market) ?? 0) + change;
    if (count > 0) this.markets.set(market, count);
    else this.markets.delete(market);
  }

  /** An event lengthens its order, and stands between two others, even if it never counts itself. */
  private touchPlaceOf(event: RecentEvent): void {
    this.touchPairsOf(event);
    if (!event.order) return;
    const own = this.ofPerson(event.person);
    if (event !== own[0] && event !== own.at(-1)) this.touchNeighborsOf(event);
  }

  private touchNeighborsOf(event: RecentEvent): void {
    if (!this.changes) return;
    const own = this.ofPerson(event.person);
    const at = own.lastIndexOf(event);
    this.changes.groups.add(own.slice(Math.max(0, at - pairReach), at + pairReach + 1));
  }

  private drop(event: RecentEvent): void {
    if (event.isDropped) return;
    event.isDropped = true;
    this.count--;
    this.touchPlaceOf(event);
    const onDay = (this.days.get(event.day) as number) - 1;
    if (onDay > 0) this.days.set(event.day, onDay);
    else this.days.delete(event.day);
    this.countMarket(event, -1);
    event.order?.lines.splice(event.order.lines.indexOf(event), 1);
    if (event.order?.lines.length === 0) this.byOrder.delete(orderKeyOf(event));
    const own = this.byPerson.get(event.person) as RecentEvent[];
    own.splice(own.indexOf(event), 1);
    if (own.length === 0) this.byPerson.delete(event.person);
    const ofItem = this.of(event.itemId);
    ofItem.splice(ofItem.indexOf(event), 1);
    if (ofItem.length === 0) this.byItem.delete(event.itemId);
    this.changes?.itemIds.add(event.itemId);
  }
}

/** "DE" and "de" are one market. */
export function marketKeyOf(market: string | null | undefined): string | undefined {
  return market?.toLowerCase();
}

/** Where it belongs by time, which is nearly always at one of the ends. */
function placeAmong(events: RecentEvent[], event: RecentEvent): number {
  if (events.length === 0 || oldestFirst(event, events[0]) < 0) return 0;
  return events.findLastIndex((other) => oldestFirst(other, event) < 0) + 1;
}

function fileUnder(lists: Map<string, RecentEvent[]>, key: string, event: RecentEvent): void {
  const events = lists.get(key);
  // Most items have one event, and an array that grows from empty takes room for 17.
  if (!events) lists.set(key, [event]);
  else if (oldestFirst(event, events[0]) < 0) events.unshift(event);
  else events.splice(placeAmong(events, event), 0, event);
}

/** The event of a person's own that this one repeats on the same day. A trade repeats only itself. */
function twinAmong(
  own: RecentEvent[],
  event: RecentEvent,
  isTrade: boolean,
): RecentEvent | undefined {
  let at = placeAmong(own, event);
  while (at > 0 && own[at - 1].day === event.day) at--;
  for (; at < own.length && own[at].day === event.day; at++) {
    const { itemId, number, type, rating, weight } = own[at];
    const isSame = isTrade
      ? number === event.number
      : type === event.type && rating === event.rating && weight === event.weight;
    if (isSame && itemId === event.itemId) return own[at];
  }
  return undefined;
}

/** Two people who give the same order number do not share an order. */
function orderKeyOf({ person, orderId }: RecentEvent): string {
  return `${person}\0${orderId}`;
}

/** Field by field, since an object made by spreading takes several times the time and memory. */
export function recentEventOf(given: LoggedEvent, weight: number): RecentEvent {
  const { userId, itemId, type, rating, seconds, number, orderId, quantity, value } = given;
  // No user's ID can hold a NUL.
  const person = userId ?? `\0${orderId}`;
  const day = Math.floor(seconds / 86_400);
  const isDropped = false;
  return {
    userId,
    itemId,
    type,
    rating,
    seconds,
    number,
    orderId,
    quantity,
    value,
    market: marketKeyOf(given.market),
    person,
    day,
    weight,
    isDropped,
    order: undefined,
    slot: -1,
  };
}
