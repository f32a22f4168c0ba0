// A shop's live counts: how much each item is wanted, and which items go together. They follow from
// its latest events alone, so their memory is bounded.

import { mapValues } from "es-toolkit/object";
import type { ItemIndex } from "../../constraints/item-index.js";
import type { ScoredItem } from "../../engine/best-items.js";
import { Bitmap, numbersIn } from "../../engine/bitmap.js";
import { grown } from "../../engine/grow.js";
import { none } from "./chains.js";
import { Leaderboard, type Standings } from "./leaderboard.js";
import { inOrders, inTurn, PartnerTable } from "./partners.js";
import type { EventChanges, RecentEvents } from "./recent-events.js";
import { ShopClock } from "./shop-clock.js";
import { SlotFigures } from "./slot-figures.js";
import { likedRowsAmong } from "./standing.js";
import { type Board, boardHalfLives, fadings, tallyOf } from "./tally.js";
import { Views } from "./views.js";

/** An item's counts include its variants'. */
export type Families = Pick<
  ItemIndex,
  | "numberOf"
  | "rootOf"
  | "rootsOf"
  | "isRoot"
  | "variantsOf"
  | "namesOf"
  | "position"
  | "rootsTouchedSince"
>;

/** What takes long to work out from the events. */
export interface SavedCounts {
  figures: Float64Array<ArrayBuffer>;
  boards: Record<Board, Standings>;
  roots: Int32Array<ArrayBuffer>;
}

const boardNames = Object.keys(boardHalfLives) as Board[];
/** The mean of this many leading items is the yardstick for how much an item is wanted. */
const leaders = 20;

export class Counts {
  readonly clock = new ShopClock();
  /** Only items with events have a slot, so arrays by slot do not grow with the catalog. */
  readonly figures: SlotFigures;
  readonly together: PartnerTable;
  readonly following: PartnerTable;
  /** Goes up with every change. */
  version = 0;
  /** Over all items. They are whole numbers, so the order of adding cannot matter. */
  readonly totals = { purchases: 0, repeats: 0, repeatDays: 0 };
  readonly views = new Views(this);
  private slots = new Int32Array(0); // [item]
  private readonly freeSlots: number[] = [];
  /** By the key of an item's ID among the events: the item that they were last counted for. */
  private roots = new Int32Array(0);
  private readonly boards = mapValues(boardHalfLives, () => new Leaderboard());
  private usual?: number[];
  /** In the journal of the items. Below zero nothing has been counted. */
  private position = -1;

  /** `saved` must be of these events. The items may have changed since in any way. */
  constructor(
    readonly events: RecentEvents,
    readonly items: Families,
    saved?: SavedCounts,
  ) {
    this.figures = new SlotFigures(this.clock, saved?.figures);
    this.together = new PartnerTable(inOrders, events, this.figures, this.clock);
    this.following = new PartnerTable(inTurn, events, this.figures, this.clock);
    if (saved) this.restore(saved);
  }

  /** Takes in what has changed among the events and the items since the last call. */
  catchUp(): this {
    const { events, items } = this;
    const changes = this.position < 0 ? undefined : events.changes;
    const hasNewEvents = changes?.itemIds.size !== 0;
    if (!hasNewEvents && items.position === this.position) return this;
    const hasClockMoved = hasNewEvents && this.clock.setTo(events.days);
    this.recount((changes && !hasClockMoved && this.dueAfter(changes)) || this.allDue());
    return this;
  }

  /** Not a copy, so it is good only until the next change. */
  save(): SavedCounts {
    const { figures, boards, roots } = this.catchUp();
    return { figures: figures.saved, boards: mapValues(boards, (one) => one.standings()), roots };
  }

  slotOf(item: number): number {
    return item < this.slots.length ? this.slots[item] : none;
  }

  /** The rows of its events that count, oldest first. */
  likingsOf(item: number): number[] {
    return this.events.bySlot.rowsOf(this.slotOf(item));
  }

  /** Those that have a slot. */
  countedItems(): number[] {
    const items = Array.from({ length: this.figures.end }, (_, slot) => this.figures.itemAt(slot));
    return items.filter((item) => item !== none);
  }

  /** As of today, at one of `halfLivesDays`. */
  peopleOf(item: number, halfLife: number): number {
    return this.figures.peopleAt(this.slotOf(item), halfLife);
  }

  /** The same of the shop's leading items, on average, for each of `halfLivesDays`. */
  get usualPeople(): number[] {
    if (this.usual) return this.usual;
    const items = this.boards.liked.leaders(leaders);
    this.usual = fadings.map(
      (_, at) => items.reduce((sum, item) => sum + this.peopleOf(item, at), 0) / leaders,
    );
    return this.usual;
  }

  has(board: Board): boolean {
    return this.boards[board].leaders(1).length > 0;
  }

  /** A score is the item's faded count, as of the day of the latest event of all. */
  best(board: Board, eligible: Bitmap, masked: ReadonlySet<number>, count: number): ScoredItem[] {
    const latest = (this.clock.today * Math.LN2) / boardHalfLives[board];
    const best = this.boards[board].best(eligible, count, masked);
    return best.map(({ item, score }) => ({ item, score: Math.exp(score - latest) }));
  }

  board(name: Board): Leaderboard {
    return this.boards[name];
  }

  private restore({ boards, roots }: SavedCounts): void {
    const { figures } = this;
    this.clock.setTo(this.events.days);
    for (let slot = 0; slot < figures.end; slot++) {
      if (figures.itemAt(slot) === none) this.freeSlots.push(slot);
      else this.takeSlot(slot);
    }
    for (const name of boardNames) this.boards[name].restore(boards[name]);
    this.roots = roots;
    this.views.makeRoom(this.slots.length);
    this.recount(this.regroupedItems());
  }

  /** Those that may have gained or lost a variant or an alias since they were counted. */
  private regroupedItems(): Int32Array {
    const { events, items } = this;
    const due = new Bitmap();
    const ids = events.rows.names.items.all;
    for (let key = 0; key < ids.length; key++) {
      const id = ids[key];
      if (id === null) continue;
      const item = items.numberOf(id);
      const [before, now] = [
        this.roots[key] ?? none,
        item === undefined ? none : items.rootOf(item),
      ];
      // The entry in `roots` outlives an item's deletion, and then none of its events counts.
      if (before === now && events.someCountOf(key)) continue;
      for (const root of [before, now]) if (root !== none) due.add(root);
    }
    return numbersIn(due);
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

  private recount(due: number[] | Int32Array): void {
    const { events } = this;
    this.figures.makeRoom(due.length);
    for (const item of due) this.count(item);
    this.views.touch(due);
    for (const slot of events.changes?.slots ?? []) this.forgetPartners(slot);
    for (const order of events.changes?.orders ?? [])
      for (const line of events.linesByOrder.rowsOf(order)) this.forgetPartners(events.slots[line]);
    events.changes = { itemIds: new Set(), orders: new Set(), slots: new Set() };
    [this.position, this.usual] = [this.items.position, undefined];
    this.version++;
  }

  /** Oldest first. Its variants' and aliases' are among them, and it has none unless it is a root. */
  private gatherRowsOf(item: number): number[] {
    const { items } = this;
    const { rows, byItem } = this.events;
    if (!items.isRoot(item)) return [];
    const names = items.namesOf(item);
    for (const variant of items.variantsOf(item)) names.push(...items.namesOf(variant));
    const keys = names.map((name) => rows.names.items.keyOf(name)).filter((key) => key !== none);
    for (const key of keys) {
      this.roots = grown(this.roots, key + 1, none);
      this.roots[key] = item;
    }
    if (keys.length === 1) return byItem.rowsOf(keys[0]);
    return keys.flatMap((key) => byItem.rowsOf(key)).sort((a, b) => rows.compare(a, b));
  }

  private forgetPartners(slot: number): void {
    this.together.forget(slot);
    this.following.forget(slot);
  }

  private count(item: number): void {
    const { events, figures } = this;
    const likings = likedRowsAmong(this.gatherRowsOf(item), events);
    const before = this.slotOf(item);
    if (before === none && likings.length === 0) return;
    const slot = before === none ? (this.freeSlots.pop() ?? figures.end) : before;
    this.addToTotals(before, -1);
    events.giveSlot(slot, likings);
    this.forgetPartners(slot);

    if (likings.length === 0) {
      figures.clear(slot);
      this.slots[item] = none;
      this.freeSlots.push(slot);
      for (const name of boardNames) this.boards[name].set(item, -Infinity);
      return;
    }
    const [tally, scores] = tallyOf(likings, events.rows, this.clock);
    figures.set(slot, item, tally);
    this.takeSlot(slot);
    for (const name of boardNames) this.boards[name].set(item, scores[name]);
  }

  private takeSlot(slot: number): void {
    const item = this.figures.itemAt(slot);
    this.slots = grown(this.slots, item + 1, none);
    this.slots[item] = slot;
    this.addToTotals(slot, 1);
  }

  private addToTotals(slot: number, sign: number): void {
    this.totals.purchases += sign * this.figures.purchasesAt(slot);
    this.totals.repeats += sign * this.figures.repeatsAt(slot);
    this.totals.repeatDays += sign * this.figures.repeatDaysAt(slot);
  }
}
