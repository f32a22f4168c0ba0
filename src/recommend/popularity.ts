// Ranks items by their events, each of which counts half as much after 14 days.

import type { Database } from "../catalog/database.js";
import { EventTypes } from "../catalog/event-types.js";
import { type Activity, type EventsHead, readActivity } from "../catalog/histories.js";
import type { ItemIndex } from "../constraints/item-index.js";
import type { ScoredItem } from "../engine/best-items.js";
import type { Bitmap } from "../engine/bitmap.js";
import { Leaderboard } from "./leaderboard.js";

const decayPerSecond = Math.LN2 / (14 * 86_400);
const mostEventsRead = 200_000;

// Weights are logarithms that grow with an event's time. Nothing then has to decay as time passes,
// and a shop whose events are years old still has an order.
export class Popularity {
  private readonly weightsById = new Map<string, number>();
  /** An item's weight includes its variants'. */
  private weights = new Leaderboard();
  private latestSeconds = -Infinity;
  private position: number;
  private head: EventsHead = { lastEventNumber: 0, erasures: 0 };
  /** Those that the weights go by, and the latest. */
  private eventTypes?: EventTypes;
  private wantedTypes = new EventTypes();
  private reading?: Promise<void>;

  constructor(private readonly items: ItemIndex) {
    this.position = items.position;
  }

  async follow(db: Database, head: EventsHead, eventTypes: EventTypes): Promise<void> {
    const isBehind = ({ erasures, lastEventNumber }: EventsHead): boolean =>
      erasures === head.erasures
        ? lastEventNumber < head.lastEventNumber
        : erasures < head.erasures;
    this.wantedTypes = eventTypes;
    while (isBehind(this.head) || this.eventTypes !== this.wantedTypes) {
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
      this.reweigh(items.rootsTouchedSince(this.position) ?? this.allWithEvents());
      this.position = items.position;
    }
    const best = this.weights.best(eligible, count + masked.size);
    const latest = Math.max(this.latestSeconds * decayPerSecond, -Number.MAX_VALUE);
    const unmasked = best.filter(({ item }) => !masked.has(item));
    return unmasked
      .slice(0, count)
      .map(({ item, score }) => ({ item, score: Math.exp(score - latest) }));
  }

  /** What an erased user added is not known any more, so then all is counted again. Likewise with new weights. */
  private async read(db: Database, given: EventsHead): Promise<void> {
    const { wantedTypes } = this;
    const head = { ...given, erasures: Math.max(given.erasures, this.head.erasures) };
    const isAfresh = head.erasures !== this.head.erasures || wantedTypes !== this.eventTypes;
    const after = isAfresh ? 0 : this.head.lastEventNumber;
    const activity = await readActivity(db, wantedTypes, {
      after,
      last: head.lastEventNumber,
      take: mostEventsRead,
    });
    if (isAfresh) {
      this.weightsById.clear();
      this.weights = new Leaderboard();
      this.latestSeconds = -Infinity;
    }
    this.add(activity);
    [this.head, this.eventTypes] = [head, wantedTypes];
  }

  /** Those that have a weight, and those that should. */
  private allWithEvents(): Set<number> {
    const due = this.items.listedAs([...this.weightsById.keys()]);
    return new Set([...this.weights.scored(), ...due]);
  }

  private reweigh(roots: Iterable<number>): void {
    const { items, weightsById } = this;
    const weightOf = (item: number): number => weightsById.get(items.idOf(item)) ?? -Infinity;
    for (const item of roots) {
      this.weights.set(item, items.variantsOf(item).map(weightOf).reduce(addLogs, weightOf(item)));
    }
  }
}

function addLogs(a: number, b: number): number {
  const [low, high] = a < b ? [a, b] : [b, a];
  return low === -Infinity ? high : high + Math.log1p(Math.exp(low - high));
}
