// The shop's latest events, held in memory for its counts. Which ones it holds follows from the
// stored events alone, not from the order in which they were read, so all replicas hold the same.

import { grown } from "../../engine/grow.js";
import type { LoggedEvent } from "../../store/events/log.js";
import { type Moment, oldestFirst } from "../../store/events/past-event.js";
import type { EventTypes } from "../../store/events/types.js";
import { AgeQueue } from "./age-queue.js";
import { Chains, none } from "./chains.js";
import { EventRows, Trait } from "./event-rows.js";

export interface EventChanges {
  /** The IDs of the items whose events have changed. */
  itemIds: Set<string>;
  /** The keys of the orders whose pairs have changed. */
  orders: Set<number>;
  /** The slots of the items whose pairs outside orders have changed. */
  slots: Set<number>;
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
  readonly rows = new EventRows();
  // Each of these three has its rows oldest first.
  readonly byItem = new Chains();
  readonly byPerson = new Chains();
  readonly bySlot = new Chains();
  /** In no particular order. */
  readonly linesByOrder = new Chains();
  /** By row: its item's slot in the counts, which set it. `none` if it does not count, as after a return. */
  slots = new Int32Array(0);
  private readonly byAge = new AgeQueue(this.rows);
  /** The latest day of an event that was left out because its person had too many. */
  private lastCrowdedDay = -Infinity;

  constructor(
    readonly types: EventTypes,
    private readonly most: number,
  ) {}

  get count(): number {
    return this.byAge.length;
  }

  /** How many events from before the floor should be added. */
  get room(): number {
    return this.floor ? Math.max(0, this.most - this.count) : 0;
  }

  get itemIds(): string[] {
    return this.rows.names.items.inUse;
  }

  /** Takes the market as `marketKeyOf` gives it. */
  hasMarket(market: string): boolean {
    return this.rows.names.markets.has(market);
  }

  /** Whether any event of the item ID with this key has a slot. */
  someCountOf(key: number): boolean {
    let row = this.byItem.firstOf(key);
    while (row !== none && this.slots[row] === none) row = this.byItem.after(row);
    return row !== none;
  }

  /** Whether no event of this day or a later one is left out. */
  isWholeFrom(day: number): boolean {
    if (day <= this.lastCrowdedDay) return false;
    return !this.floor || [...this.days.keys()].some((held) => held < day);
  }

  /** Of what a person repeats on one day only the latest is held. Adding an event twice changes nothing. */
  add(event: LoggedEvent): void {
    const { types, rows, byPerson } = this;
    const weight = types.weightOf(event);
    if (weight === 0 && !types.isPurchase(event) && !types.isReturn(event)) return;
    if (this.floor && oldestFirst(event, this.floor) < 0) return;
    const row = rows.add(event, weight, types);
    const person = rows.people[row];
    let rival = this.twinOf(row);
    if (rival === none && byPerson.lengthOf(person) === mostPerPerson) {
      rival = byPerson.firstOf(person);
      const crowdedDay = Math.min(rows.dayOf(rival), rows.dayOf(row));
      this.lastCrowdedDay = Math.max(this.lastCrowdedDay, crowdedDay);
    }
    if (rival !== none && rows.compare(rival, row) >= 0) {
      rows.remove(row);
      return;
    }
    this.hold(row);
    if (rival !== none) this.drop(rival);
  }

  remove(numbers: Set<number>): void {
    if (numbers.size === 0) return;
    const { rows } = this;
    for (let row = 0; row < rows.end; row++)
      if (rows.has(row, Trait.isHeld) && numbers.has(rows.numbers[row])) this.drop(row);
  }

  /** Drops the oldest events that are too many. */
  trim(): void {
    while (this.count > this.most) {
      const row = this.byAge.oldest;
      this.floor = { seconds: this.rows.seconds[row], number: this.rows.numbers[row] + 1 };
      this.drop(row);
    }
  }

  /** Makes these rows, oldest first, the ones that count in this slot. */
  giveSlot(slot: number, likings: number[]): void {
    const { bySlot, rows } = this;
    let last = none;
    // Both are in the order of time, and nearly the same.
    let earlier = bySlot.firstOf(slot);
    const takeEarlier = (): void => {
      const row = earlier;
      earlier = bySlot.after(row);
      this.setSlot(row, none, none);
    };
    for (const row of likings) {
      while (earlier !== none && earlier !== row && rows.compare(earlier, row) < 0) takeEarlier();
      if (earlier === row) earlier = bySlot.after(row);
      else this.setSlot(row, slot, last);
      last = row;
    }
    while (earlier !== none) takeEarlier();
  }

  /** An event that starts or stops counting changes the pairs of the items around it. */
  private setSlot(row: number, slot: number, after: number): void {
    if (this.slots[row] !== none) this.bySlot.remove(this.slots[row], row);
    if (slot !== none) this.bySlot.insert(slot, row, after);
    this.slots[row] = slot;
    this.touchPairsOf(row);
  }

  private hold(row: number): void {
    const { rows, byItem, byPerson } = this;
    const [item, person] = [rows.items[row], rows.people[row]];
    byItem.insert(item, row, this.lastOlderThan(row, byItem, item));
    byPerson.insert(person, row, this.lastOlderThan(row, byPerson, person));
    if (rows.has(row, Trait.isLine)) this.linesByOrder.insert(rows.orders[row], row, none);
    this.byAge.add(row);
    this.slots = grown(this.slots, row + 1);
    this.slots[row] = none;
    this.noteChange(row, 1);
  }

  private drop(row: number): void {
    const { rows } = this;
    this.noteChange(row, -1);
    this.byItem.remove(rows.items[row], row);
    this.byPerson.remove(rows.people[row], row);
    if (rows.has(row, Trait.isLine)) this.linesByOrder.remove(rows.orders[row], row);
    if (this.slots[row] !== none) this.bySlot.remove(this.slots[row], row);
    this.slots[row] = none;
    this.byAge.remove(row);
    rows.remove(row);
  }

  private noteChange(row: number, sign: number): void {
    const { rows, days, byPerson } = this;
    const day = rows.dayOf(row);
    const onDay = (days.get(day) ?? 0) + sign;
    if (onDay > 0) days.set(day, onDay);
    else days.delete(day);
    this.changes?.itemIds.add(rows.names.items.nameOf(rows.items[row]));
    // An event lengthens its order, and stands between two others, even if it never counts itself.
    this.touchPairsOf(row);
    const isBetween = byPerson.before(row) !== none && byPerson.after(row) !== none;
    if (isBetween && rows.has(row, Trait.isLine)) this.touchNeighborsOf(row);
  }

  private touchPairsOf(row: number): void {
    if (this.rows.has(row, Trait.isLine)) this.changes?.orders.add(this.rows.orders[row]);
    else this.touchNeighborsOf(row);
  }

  private touchNeighborsOf(row: number): void {
    const { changes, byPerson, slots } = this;
    if (!changes) return;
    let [earlier, later] = [row, row];
    for (let step = 0; step < pairReach; step++) {
      if (earlier !== none) earlier = byPerson.before(earlier);
      if (later !== none) later = byPerson.after(later);
      if (earlier !== none) changes.slots.add(slots[earlier]);
      if (later !== none) changes.slots.add(slots[later]);
    }
  }

  /** The row that it goes after by time, which is nearly always at one of the ends. */
  private lastOlderThan(row: number, chains: Chains, key: number): number {
    const { rows } = this;
    if (chains.lengthOf(key) === 0 || rows.compare(row, chains.firstOf(key)) <= 0) return none;
    let other = chains.lastOf(key);
    while (rows.compare(other, row) >= 0) other = chains.before(other);
    return other;
  }

  /** The event of a person's own that this one repeats on the same day. A trade repeats only itself. */
  private twinOf(row: number): number {
    const { rows, byPerson } = this;
    const [person, day] = [rows.people[row], rows.dayOf(row)];
    const older = this.lastOlderThan(row, byPerson, person);
    const newer = older === none ? byPerson.firstOf(person) : byPerson.after(older);
    for (let other = older; other !== none && rows.dayOf(other) === day; ) {
      if (isRepeat(rows, row, other)) return other;
      other = byPerson.before(other);
    }
    for (let other = newer; other !== none && rows.dayOf(other) === day; ) {
      if (isRepeat(rows, row, other)) return other;
      other = byPerson.after(other);
    }
    return none;
  }
}

function isRepeat(rows: EventRows, row: number, other: number): boolean {
  if (rows.items[row] !== rows.items[other]) return false;
  if (rows.has(row, Trait.isTrade)) return rows.numbers[row] === rows.numbers[other];
  return (
    rows.types[row] === rows.types[other] &&
    rows.weights[row] === rows.weights[other] &&
    Object.is(rows.ratings[row], rows.ratings[other])
  );
}
