// Ranks items by their events, each of which counts half as much after 14 days.

import type { Database } from "../catalog/database.js";
import { type Activity, type EventsHead, readActivity } from "../catalog/histories.js";
import type { ItemIndex } from "../constraints/item-index.js";
import { BestItems, type ScoredItem } from "../engine/best-items.js";
import { type Bitmap, numbersIn } from "../engine/bitmap.js";
import { grown } from "../engine/grow.js";

const decayPerSecond = Math.LN2 / (14 * 86_400);
const mostEventsRead = 200_000;

// Weights are logarithms that grow with an event's time. Nothing then has to decay as time passes,
// and a shop whose events are years old still has an order.
export class Popularity {
  private readonly weightsById = new Map<string, number>();
  private weights = new Float64Array(0); // [item], with its variants'
  private latestSeconds = -Infinity;
  private position: number;
  private head: EventsHead = { lastEventNumber: 0, erasures: 0 };
  private reading?: Promise<void>;

  constructor(private readonly items: ItemIndex) {
    this.position = items.position;
  }

  async follow(db: Database, head: EventsHead): Promise<void> {
    const isBehind = ({ erasures, lastEventNumber }: EventsHead): boolean =>
      erasures === head.erasures
        ? lastEventNumber < head.lastEventNumber
        : erasures < head.erasures;
    while (isBehind(this.head)) {
      this.reading ??= this.read(db, head).finally(() => {
        this.reading = undefined;
      });
      await this.reading;
    }
  }

  add(activity: Activity[]): void {
    for (const { itemId, seconds, count } of activity) {
      const weight = Math.log(count) + seconds * decayPerSecond;
      this.weightsById.set(itemId, addLogs(this.weightsById.get(itemId) ?? -Infinity, weight));
      this.latestSeconds = Math.max(this.latestSeconds, seconds);
    }
    this.reweigh(new Set(this.items.listedAs(activity.map(({ itemId }) => itemId))));
  }

  /** A score is the item's decayed number of events, as of the latest event of all. */
  best(eligible: Bitmap, masked: Set<number>, count: number): ScoredItem[] {
    const { items } = this;
    if (this.position !== items.position) {
      this.reweigh(numbersIn(items.touchedSince(this.position) ?? items.listed));
      this.position = items.position;
    }
    const best = new BestItems(count + masked.size);
    for (const item of numbersIn(eligible)) best.offer(item, this.weights[item] ?? -Infinity);
    const latest = Math.max(this.latestSeconds * decayPerSecond, -Number.MAX_VALUE);
    const unmasked = best.best().filter(({ item }) => !masked.has(item));
    return unmasked
      .slice(0, count)
      .map(({ item, score }) => ({ item, score: Math.exp(score - latest) }));
  }

  /** What an erased user added is not known any more, so then all is counted again. */
  private async read(db: Database, head: EventsHead): Promise<void> {
    const isAfresh = head.erasures !== this.head.erasures;
    const after = isAfresh ? 0 : this.head.lastEventNumber;
    const activity = await readActivity(db, {
      after,
      last: head.lastEventNumber,
      take: mostEventsRead,
    });
    if (isAfresh) {
      this.weightsById.clear();
      this.weights.fill(-Infinity);
      this.latestSeconds = -Infinity;
    }
    this.add(activity);
    this.head = head;
  }

  private reweigh(items: Iterable<number>): void {
    const { ids } = this.items;
    this.weights = grown(this.weights, ids.length, -Infinity);
    for (const item of items) {
      const family = [item, ...this.items.variantsOf(item)];
      const weights = family.map((member) => this.weightsById.get(ids[member]) ?? -Infinity);
      this.weights[item] = weights.reduce(addLogs);
    }
  }
}

function addLogs(a: number, b: number): number {
  const [low, high] = a < b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}
