// What each type of event means: how much it says of a taste, and whether it hides its item.

import { isDeepStrictEqual } from "node:util";
import type { Limits } from "../limits.js";
import type { CatalogWrite } from "./change-log.js";
import type { Database } from "./database.js";
import type { Problem } from "./inputs.js";
import { checkId, invalid } from "./validation.js";

export interface EventType {
  name: string;
  /** Above 0 a liking, below 0 a dislike, and at 0 it says nothing. */
  weight: number;
  hides: boolean;
  /** An event with a lower rating is a dislike. */
  lowestLiking: number;
  countsAs: "CLICK" | "CONVERSION" | "NOTHING";
}

export type EventTypePatch = {
  [Name in Exclude<keyof EventType, "name">]?: EventType[Name] | null;
};

/** An event's item, type and rating, whether its value is negative, and its time in seconds. */
export type EventRow = [
  itemId: string,
  type: string,
  rating: number | null,
  isRefund: boolean | null,
  seconds: number,
];

const usual: Omit<EventType, "name"> = {
  weight: 1,
  hides: true,
  lowestLiking: 2.5,
  countsAs: "CLICK",
};
const builtIn: EventType[] = [
  { ...usual, name: "view" },
  { ...usual, name: "purchase", countsAs: "CONVERSION" },
  { ...usual, name: "dislike", weight: -1, countsAs: "NOTHING" },
  { ...usual, name: "impression", weight: 0, hides: false, countsAs: "NOTHING" },
];
const mostWeight = 1000;

export interface Taste {
  /** The events to learn from, in their order. */
  likings: EventRow[];
  seenIds: string[];
  dislikedIds: string[];
}

export class EventTypes {
  readonly byName: Map<string, EventType>;

  constructor(stored: EventType[] = []) {
    this.byName = new Map([...builtIn, ...stored].map((type) => [type.name, type]));
  }

  static async read(db: Database): Promise<EventTypes> {
    return new EventTypes((await db.prisma.eventType.findMany()) as EventType[]);
  }

  of(name: string): Omit<EventType, "name"> {
    return this.byName.get(name) ?? usual;
  }

  weightOf(type: string, rating: number | null, isRefund: boolean | null): number {
    const { weight, lowestLiking } = this.of(type);
    if (rating !== null && rating < lowestLiking) return -1;
    return isRefund ? Math.min(0, weight) : weight;
  }

  /**
   * A dislike undoes the likings of its item, also later ones, until a good rating undoes it.
   * `keyOf` gives the same for an item and its variants.
   */
  tasteOf(events: EventRow[], keyOf: (itemId: string) => unknown): Taste {
    const disliked = new Map<unknown, string>();
    const [likings, seenIds]: [EventRow[], string[]] = [[], []];
    for (const event of events) {
      const [itemId, type, rating, isRefund] = event;
      const weight = this.weightOf(type, rating, isRefund);
      if (weight < 0) disliked.set(keyOf(itemId), itemId);
      else if (weight > 0 && rating !== null && disliked.size > 0) disliked.delete(keyOf(itemId));
      if (weight > 0) likings.push(event);
      if (this.of(type).hides) seenIds.push(itemId);
    }
    return {
      likings:
        disliked.size === 0 ? likings : likings.filter(([itemId]) => !disliked.has(keyOf(itemId))),
      seenIds,
      dislikedIds: [...disliked.values()],
    };
  }
}

export function checkEventType(
  name: string,
  { weight }: EventTypePatch,
  limits: Limits,
): Problem | undefined {
  return (
    checkId(["name"], name, limits, "type") ??
    (Math.abs(weight ?? 0) > mostWeight
      ? invalid(["weight"], `Give a weight from -${mostWeight} to ${mostWeight}.`)
      : undefined)
  );
}

/** What is missing stays as it was. False if nothing changed. */
export async function defineEventType(
  { tx, log }: CatalogWrite,
  name: string,
  patch: EventTypePatch,
): Promise<boolean> {
  const stored = (await tx.eventType.findMany({ where: { name } })) as EventType[];
  const before = { ...new EventTypes(stored).of(name), name };
  const after = {
    ...before,
    ...Object.fromEntries(Object.entries(patch).filter(([, value]) => value != null)),
  };
  if (isDeepStrictEqual(before, after) && new EventTypes(stored).byName.has(name)) return false;
  await tx.eventType.upsert({ where: { name }, create: after, update: after });
  log({ touchesConfig: true });
  return true;
}
