// What each type of event means: how much it says of a taste, and whether it hides its item.

import { isDeepStrictEqual } from "node:util";
import type { Limits } from "../../limits.js";
import type { CatalogWrite } from "../database/commit.js";
import type { Database, Transaction } from "../database/database.js";
import type { Problem } from "../inputs.js";
import { checkId, invalid } from "../validation.js";
import { type BuiltInName, builtInNameOf } from "./type-names.js";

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

/** What an event's meaning depends on. */
export interface Deed {
  type: string;
  rating?: number | null;
  quantity?: number | null;
  value?: number | null;
}

type Meaning = Omit<EventType, "name">;

const usual: Meaning = { weight: 1, hides: true, lowestLiking: 2.5, countsAs: "CLICK" };
const silent: Meaning = { ...usual, weight: 0, hides: false, countsAs: "NOTHING" };
const builtIn: Record<BuiltInName, Meaning> = {
  view: usual,
  purchase: { ...usual, weight: 3, countsAs: "CONVERSION" },
  dislike: { ...usual, weight: -1, countsAs: "NOTHING" },
  impression: silent,
  add_to_cart: { ...usual, weight: 2 },
  remove_from_cart: silent,
  wishlist: { ...usual, weight: 2 },
  refund: { ...silent, hides: true },
};
const mostWeight = 1000;
/** The holder of a token can make up any number of types, so the list of them is cut off. */
const mostOtherNames = 1000;

export class EventTypes {
  readonly byName: Map<string, EventType>;

  constructor(stored: EventType[] = []) {
    const all = [
      ...Object.entries(builtIn).map(([name, meaning]) => ({ ...meaning, name })),
      ...stored,
    ];
    this.byName = new Map(all.map((type) => [type.name, type]));
  }

  static async read(prisma: Transaction): Promise<EventTypes> {
    return new EventTypes((await prisma.eventType.findMany()) as EventType[]);
  }

  /** The types that say nothing of a taste, and take nothing back. */
  get silentNames(): string[] {
    const isSilent = (type: string): boolean =>
      this.of(type).weight === 0 && !this.isPurchaseType(type) && !this.isReturn({ type });
    return [...this.byName.keys()].filter(isSilent);
  }

  /** The types that are nothing to a report: no click, conversion, purchase or return. */
  get unreportedNames(): string[] {
    const isUnreported = (type: string): boolean =>
      this.of(type).countsAs === "NOTHING" &&
      !this.isPurchaseType(type) &&
      !this.isReturn({ type });
    return [...this.byName.keys()].filter(isUnreported);
  }

  /** The name that an event of this type is stored under. One that the shop has defined stays. */
  nameOf(given: string): string {
    return this.byName.has(given) ? given : (builtInNameOf(given) ?? given);
  }

  isKnown(name: string): boolean {
    return this.byName.has(this.nameOf(name));
  }

  of(name: string): Meaning {
    return this.byName.get(name) ?? this.byName.get(this.nameOf(name)) ?? usual;
  }

  /** A type of the shop's own is a purchase if it counts as a conversion. */
  isPurchaseType(name: string): boolean {
    const builtInName = builtInNameOf(name);
    return builtInName ? builtInName === "purchase" : this.of(name).countsAs === "CONVERSION";
  }

  isPurchase(deed: Deed): boolean {
    return this.isPurchaseType(deed.type) && !isNegative(deed);
  }

  isReturn(deed: Deed): boolean {
    const { type } = deed;
    if (isNegative(deed) && this.isPurchaseType(type)) return true;
    // A shop may have defined a word such as "return" as something that it likes to see.
    return type === "refund" || (builtInNameOf(type) === "refund" && this.of(type).weight <= 0);
  }

  /** Above 0 for a liking, and below 0 for a dislike. */
  weightOf(deed: Deed): number {
    const { weight, lowestLiking } = this.of(deed.type);
    if (deed.rating != null && deed.rating < lowestLiking) return -1;
    const isNoLiking =
      deed.type === "refund" ||
      isNegative(deed) ||
      (deed.quantity === 0 && this.isPurchaseType(deed.type));
    return isNoLiking ? Math.min(0, weight) : weight;
  }
}

export function isNegative({ quantity, value }: Deed): boolean {
  return (quantity ?? 0) < 0 || (value ?? 0) < 0;
}

/** The names other than the built-in ones that events have been stored under, oldest first. */
export async function listOtherTypeNames(db: Database): Promise<string[]> {
  const types = await db.prisma.otherEventType.findMany({
    orderBy: [{ createdAt: "asc" }, { name: "asc" }],
    take: mostOtherNames,
  });
  return types.map(({ name }) => name);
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

/** A field that the patch lacks stays as it was. False if nothing changed. */
export async function defineEventType(
  { tx, log }: CatalogWrite,
  name: string,
  patch: EventTypePatch,
): Promise<boolean> {
  const types = await EventTypes.read(tx);
  const before = { ...types.of(name), name };
  const after = {
    ...before,
    ...Object.fromEntries(Object.entries(patch).filter(([, value]) => value != null)),
  };
  if (isDeepStrictEqual(before, after) && types.byName.has(name)) return false;
  await tx.eventType.upsert({ where: { name }, create: after, update: after });
  log({ touchesConfig: true });
  return true;
}
