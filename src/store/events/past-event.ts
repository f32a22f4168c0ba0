// A stored event as lists, counts and training read it, and its packed form in JSON.

import { Prisma } from "../generated/client.js";

export interface PastEvent {
  itemId: string;
  type: string;
  rating: number | null;
  /** Since 1970. */
  seconds: number;
  /** Settles the order of events at the same instant. */
  number: number;
  orderId: string | null;
  quantity: number | null;
  value: number | null;
  /** In a summary: the times of the older purchases that this one also stands for, latest first. */
  earlier?: number[];
}

/** An event as a JSON array. Most events have none of the last four fields, and their array is shorter. */
export type PackedEvent = [
  itemId: string,
  type: string,
  rating: number | null,
  seconds: number,
  number: number,
  orderId?: string | null,
  quantity?: number | null,
  value?: number | null,
  earlier?: number[],
];

/** Format 1 imported a file's quantity as the value, under an ID made from the row. */
const hasQuantityAsValue = Prisma.sql`(format = 1 AND value <> 0 AND value = trunc(value) AND id ~ '^.{20}[.][0-9]+$')`;

/** SQL for the PackedEvent of the row of "Event" that is in scope. */
export const packedEvent = Prisma.sql`CASE WHEN "orderId" IS NULL AND quantity IS NULL AND value IS NULL
  THEN json_build_array("itemId", type, rating, date_part('epoch', "occurredAt"), number)
  WHEN ${hasQuantityAsValue}
  THEN json_build_array("itemId", type, rating, date_part('epoch', "occurredAt"), number, NULL, value)
  ELSE json_build_array("itemId", type, rating, date_part('epoch', "occurredAt"), number, "orderId", quantity, value)
  END`;

export function unpack(packed: PackedEvent): PastEvent {
  return {
    itemId: packed[0],
    type: packed[1],
    rating: packed[2],
    seconds: packed[3],
    number: packed[4],
    orderId: packed[5] ?? null,
    quantity: packed[6] ?? null,
    value: packed[7] ?? null,
    earlier: packed[8],
  };
}

export function pack(event: PastEvent): PackedEvent {
  const { itemId, type, rating, seconds, number, orderId, quantity, value, earlier } = event;
  if (earlier) return [itemId, type, rating, seconds, number, orderId, quantity, value, earlier];
  return orderId === null && quantity === null && value === null
    ? [itemId, type, rating, seconds, number]
    : [itemId, type, rating, seconds, number, orderId, quantity, value];
}

export type Moment = Pick<PastEvent, "seconds" | "number">;

export function oldestFirst(a: Moment, b: Moment): number {
  return a.seconds - b.seconds || a.number - b.number;
}
