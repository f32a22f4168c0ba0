// A shop's live counts: how much each item is wanted, and which items go together. They follow from
// its latest events alone, so their memory is bounded, and a restart reads only those.

import type { ItemIndex } from "../../constraints/item-index.js";
import type { ScoredItem } from "../../engine/best-items.js";
import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import { grown } from "../../engine/grow.js";
import { oldestFirst } from "../../store/events/past-event.js";
import { Leaderboard } from "./leaderboard.js";
import { inOrders, inTurn, PartnerTable } from "./partners.js";
import type { EventChanges, RecentEvent, RecentEvents } from "./recent-events.js";
import { ShopClock } from "./shop-clock.js";
import { SlotFigures } from "./slot-figures.js";
import { likingsAmong } from "./standing.js";
import { type Board, boardHalfLives, fadings, type Tally, tallyOf } from "./tally.js";
import { Views } from "./views.js";

/** An item's counts include its variants'. */
export type Families = Pick<
  ItemIndex,
  "rootsOf" | "isRoot" | "variantsOf" | "namesOf" | "position" | "rootsTouchedSince"
>;

const boardNames = Object.keys(boardHalfLives) as Board[];
/** The mean of this many leading items is the yardstick for how much an item is wanted. */
const leaders = 20;

export class Counts {
  readonly clock = new ShopClock();
  /** Only items with events have a slot, so arrays by slot do not grow with the catalog. */
  readonly tallies: (Tally | undefined)[] = []; // [slot]
  readonly together: PartnerTable;
  readonly following: PartnerTable;
  /** Goes up with every change. */
  version = 0;
  /** Over all items. They are whole numbers, so the order of adding cannot matter. */
  readonly totals = { purchases: 0, repeats: 0, repeatDays: 0 };
  readonly figures = new SlotFigures(this.clock);
  readonly views = new Views(this);
  private slots = new Int32Array(0); // [item]; -1 for none
  private readonly freeSlots: number[] = [];
  private readonly boards = new Map(boardNames.map((name) => [name, new Leaderboard()]));
  private usual?: number[];
  /** In the journal of the items. Below zero nothing has been counted. */
  private position = -1;

  constructor(
    readonly events: RecentEvents,
    readonly items: Families,
  ) {
    this.together = new PartnerTable(inOrders, events, this.tallies, this.clock);
    this.following = new PartnerTable(inTurn, events, this.tallies, this.clock);
  }

  /** Takes in what has changed among the events and the items since the last call. */
  catchUp(): this {
    const { events, items } = this;
    const changes = this.position < 0 ? undefined : events.changes;
    const hasNewEvents = changes?.itemIds.size !== 0;
    if (!hasNewEvents && items.position === this.position) return this;
    const hasClockMoved = hasNewEvents && this.clock.setTo(events.days);
    const due = (changes && !hasClockMoved && this.dueAfter(changes)) || this.allDue();
    this.figures.makeRoom(due.length);
    for (const item of due) this.count(item);
    this.views.touch(due);
    for (const group of changes?.groups ?? [])
      for (const { slot } of group) this.forgetPartners(slot);
    events.changes = { itemIds: new Set(), groups: new Set() };
    [this.position, this.usual] = [items.position, undefined];
    this.version++;
    return this;
  }

  slotOf(item: number): number {
    return item < this.slots.length ? this.slots[item] : -1;
  }

  tallyOf(item: number): Tally | undefined {
    const slot = this.slotOf(item);
    return slot < 0 ? undefined : this.tallies[slot];
  }

  /** Those that have a tally. */
  countedItems(): number[] {
    return this.tallies.flatMap((tally) => tally?.item ?? []);
  }

  /** As of today, at one of `halfLivesDays`. */
  peopleOf(tally: Tally | undefined, halfLife: number): number {
    return tally ? tally.people[halfLife] * fadings[halfLife](this.clock.today - tally.lastDay) : 0;
  }

  /** The same of the shop's leading items, on average, for each of `halfLivesDays`. */
  get usualPeople(): number[] {
    if (this.usual) return this.usual;
    const tallies = this.board("liked")
      .leaders(leaders)
      .map((item) => this.tallyOf(item));
    this.usual = fadings.map(
      (_, at) => tallies.reduce((sum, one) => sum + this.peopleOf(one, at), 0) / leaders,
    );
    return this.usual;
  }

  has(board: Board): boolean {
    return this.board(board).leaders(1).length > 0;
  }

  /** A score is the item's faded count, as of the day of the latest event of all. */
  best(board: Board, eligible: Bitmap, masked: ReadonlySet<number>, count: number): ScoredItem[] {
    const latest = (this.clock.today * Math.LN2) / boardHalfLives[board];
    const best = this.board(board).best(eligible, count, masked);
    return best.map(({ item, score }) => ({ item, score: Math.exp(score - latest) }));
  }

  board(name: Board): Leaderboard {
    return this.boards.get(name) as Leaderboard;
  }

  /** Undefined if the items' journal no longer reaches back. */
  private dueAfter({ itemIds }: EventChanges): number[] | undefined {
    const { items } = this;
    const moved = items.rootsTouchedSince(this.position);
    if (!moved) return undefined;
    // An item that became a variant must give up its own counts, and a variant is no root.
    const lost = [...moved].flatMap((root) => items.variantsOf(root));
    return [...new Set([...lost, ...moved, ...items.rootsOf([...itemIds])])];
  }

  /** By number, which reads a large catalog's arrays from front to back. */
  private allDue(): Int32Array {
    const withEvents = this.items.rootsOf(this.events.itemIds);
    return numbersIn(new Bitmap(this.countedItems().concat(withEvents)));
  }

  /** Oldest first. Its variants' and aliases' are among them, and it has none unless it is a root. */
  private eventsOf(item: number): RecentEvent[] {
    const { items, events } = this;
    if (!items.isRoot(item)) return [];
    const names = items.namesOf(item);
    for (const variant of items.variantsOf(item)) names.push(...items.namesOf(variant));
    if (names.length === 1) return events.of(names[0]).slice();
    return names.flatMap((name) => events.of(name)).sort(oldestFirst);
  }

  private forgetPartners(slot: number): void {
    this.together.forget(slot);
    this.following.forget(slot);
  }

  private count(item: number): void {
    const { events } = this;
    const likings = likingsAmong(this.eventsOf(item), events.types);
    const before = this.slotOf(item);
    if (before < 0 && likings.length === 0) return;
    const slot = before >= 0 ? before : (this.freeSlots.pop() ?? this.tallies.length);
    if (this.tallies[slot]) this.addToTotals(this.tallies[slot], -1);

    this.giveSlot(slot, likings);
    this.forgetPartners(slot);

    if (likings.length === 0) {
      this.tallies[slot] = undefined;
      this.slots[item] = -1;
      this.freeSlots.push(slot);
      for (const board of this.boards.values()) board.set(item, -Infinity);
      return;
    }
    const [tally, scores] = tallyOf(item, likings, events.types, this.clock);
    this.tallies[slot] = tally;
    this.figures.set(slot, tally);
    this.slots = grown(this.slots, item + 1, -1);
    this.slots[item] = slot;
    this.addToTotals(tally, 1);
    for (const [name, board] of this.boards) board.set(item, scores[name]);
  }

  /** An event that starts or stops counting changes the rows of the items around it. */
  private giveSlot(slot: number, likings: RecentEvent[]): void {
    let at = 0;
    // Both are in the order of time, and nearly the same.
    for (const earlier of this.tallies[slot]?.likings ?? []) {
      while (
        likings[at] !== earlier &&
        at < likings.length &&
        oldestFirst(likings[at], earlier) < 0
      )
        this.setSlot(likings[at++], slot);
      if (likings[at] === earlier) at++;
      else if (earlier.slot === slot) this.setSlot(earlier, -1);
    }
    while (at < likings.length) this.setSlot(likings[at++], slot);
  }

  private setSlot(event: RecentEvent, slot: number): void {
    event.slot = slot;
    if (!event.isDropped) this.events.touchPairsOf(event);
  }

  private addToTotals({ purchases, repeats, repeatDays }: Tally, sign: number): void {
    this.totals.purchases += sign * purchases;
    this.totals.repeats += sign * repeats;
    this.totals.repeatDays += sign * repeatDays;
  }
}
