// The shop's latest events, held in memory for popularity. Which ones it holds follows from the
// stored events alone, not from the order in which they were read, so all replicas hold the same.

import type { LoggedEvent } from "../store/events/log.js";
import { type Moment, oldestFirst } from "../store/events/past-event.js";
import type { EventTypes } from "../store/events/types.js";

export interface RecentEvent extends LoggedEvent {
  /** The user, or else the order. */
  person: string;
  /** Since 1970, in UTC. */
  day: number;
  weight: number;
  isDropped: boolean;
}

/** So that no one person can push all the others out. */
const mostPerPerson = 1_000;

export class RecentEvents {
  /** Events before this moment are not held. Missing if all are. */
  floor?: Moment;
  /** The IDs of the items whose events have changed. Its reader empties it. */
  readonly touched = new Set<string>();
  private readonly byItem = new Map<string, Set<RecentEvent>>();
  /** Oldest first. */
  private readonly byPerson = new Map<string, RecentEvent[]>();
  /** Dropped ones too, until the next `trim`. After it, oldest first. */
  private all: RecentEvent[] = [];
  private isSorted = true;
  private count = 0;

  constructor(
    readonly types: EventTypes,
    private readonly most: number,
  ) {}

  /** Whether events from before the floor should be added. */
  get hasRoom(): boolean {
    return this.floor !== undefined && this.count < this.most;
  }

  get itemIds(): string[] {
    return [...this.byItem.keys()];
  }

  /** As of the last `trim`. */
  get latestDay(): number {
    return this.all.findLast(({ isDropped }) => !isDropped)?.day ?? 0;
  }

  of(itemId: string): Iterable<RecentEvent> {
    return this.byItem.get(itemId) ?? [];
  }

  /** Of what a person repeats on one day only the latest is held. Adding an event twice changes nothing. */
  add(given: LoggedEvent): void {
    const { types } = this;
    const weight = types.weightOf(given);
    const isTrade = types.isPurchase(given) || types.isReturn(given);
    if ((weight === 0 && !isTrade) || (this.floor && oldestFirst(given, this.floor) < 0)) return;
    const event = recentEventOf(given, weight);
    const own = this.byPerson.get(event.person) ?? [];
    const twin = own.findLast(
      (other) =>
        other.day === event.day &&
        other.itemId === event.itemId &&
        (isTrade
          ? other.number === event.number
          : other.type === event.type && other.rating === event.rating && other.weight === weight),
    );
    const rival = twin ?? (own.length === mostPerPerson ? own[0] : undefined);
    if (rival && oldestFirst(rival, event) >= 0) return;
    own.splice(own.findLastIndex((other) => oldestFirst(other, event) < 0) + 1, 0, event);
    this.byPerson.set(event.person, own);
    this.byItem.set(event.itemId, (this.byItem.get(event.itemId) ?? new Set()).add(event));
    this.touched.add(event.itemId);
    const latest = this.all.at(-1);
    this.isSorted &&= !latest || oldestFirst(latest, event) < 0;
    this.all.push(event);
    this.count++;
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

  private drop(event: RecentEvent): void {
    if (event.isDropped) return;
    event.isDropped = true;
    this.count--;
    const own = this.byPerson.get(event.person) as RecentEvent[];
    own.splice(own.indexOf(event), 1);
    if (own.length === 0) this.byPerson.delete(event.person);
    const ofItem = this.byItem.get(event.itemId) as Set<RecentEvent>;
    ofItem.delete(event);
    if (ofItem.size === 0) this.byItem.delete(event.itemId);
    this.touched.add(event.itemId);
  }
}

/** Field by field, since an object made by spreading takes several times the time and memory. */
function recentEventOf(given: LoggedEvent, weight: number): RecentEvent {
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
    person,
    day,
    weight,
    isDropped,
  };
}
