// Brings an event, as a client or a file gives it, into the one form in which it is stored.

import type { Limits } from "../../limits.js";
import type { EventInput, Problem } from "../inputs.js";
import { checkId, checkScalar, invalid } from "../validation.js";
import { builtInNameOf, isBuiltIn } from "./type-names.js";
import { type EventTypes, isNegative } from "./types.js";

export interface IncomingEvent extends EventInput {
  /** The ID that it would have if a key had sent it in place of a token, or the other way round. */
  otherId?: string;
  /** Made from the cells of a file's row. It is the ID of an event that has no order and no ID of its own. */
  rowId?: string;
  /** The ID that release 0.1 stored its row under, if that read the row in another way. */
  formerRowId?: string;
  /** True for a file's row with no time, which may be from before its user's erasure. */
  isUndated?: true;
  /** True for a file's row whose time has no zone, or is only a day. */
  isLocal?: true;
  byToken?: true;
}

/** A local time that is taken for UTC can be 14 hours ahead, and its clock fast as well. */
export const mostAheadMs = 15 * 3_600_000;
const firstRealTimeMs = Date.UTC(1971, 0);
/** A line's order, item, type and user go into an index, whose entries may have about 2,700 bytes. */
const mostLineBytes = 2_000;

/** True for the times that programs write when they have none: 1970 or the year 1, in any zone. */
export function isPlaceholder(timeMs: number): boolean {
  return timeMs < firstRealTimeMs;
}

export function checkEvent(row: EventInput, limits: Limits, nowMs: number): Problem | undefined {
  const checkGiven = (name: keyof EventInput, text?: string | null): Problem | undefined =>
    text == null ? undefined : checkId([name], text, limits, name === "market" ? name : "ID");
  return (
    checkGiven("id", row.id) ??
    checkGiven("requestId", row.requestId) ??
    checkGiven("userId", row.userId) ??
    checkId(["itemId"], row.itemId, limits) ??
    checkId(["type"], row.type, limits, "type") ??
    checkGiven("orderId", row.orderId) ??
    checkGiven("market", row.market) ??
    checkScalar(["rating"], row.rating ?? 0) ??
    checkAmount("quantity", row.quantity) ??
    checkAmount("value", row.value) ??
    checkLine(row) ??
    checkTime(row.occurredAt, nowMs)
  );
}

/** Amounts are bounded, so that no sum of them overflows. */
function checkAmount(name: string, amount: number | null | undefined): Problem | undefined {
  if (Math.abs(amount ?? 0) < 1e18) return undefined;
  return invalid([name], `The ${name} must lie between -1e18 and 1e18.`);
}

function checkLine({ orderId, itemId, type, userId }: EventInput): Problem | undefined {
  if (orderId == null)
    return userId == null
      ? invalid(["userId"], "Give a userId. Only an event with an orderId may have none.")
      : undefined;
  const texts = orderId + itemId + type + (userId ?? "");
  if (3 * texts.length <= mostLineBytes || Buffer.byteLength(texts) <= mostLineBytes)
    return undefined;
  return invalid(
    ["orderId"],
    `The order's ID, the item's, the user's and the type may have ${mostLineBytes} bytes together.`,
  );
}

function checkTime(time: Date | null | undefined, nowMs: number): Problem | undefined {
  if (time == null || time.getTime() <= nowMs + mostAheadMs) return undefined;
  if (Number.isNaN(time.getTime())) return invalid(["occurredAt"], "The time is not a date.");
  return invalid(
    ["occurredAt"],
    `The time ${time.toISOString()} has not come yet. Correct it, or the clock that it came from.`,
  );
}

/** Whether `withStoredType` has to know the types that the shop has defined. */
export function needsShopTypes(event: EventInput): boolean {
  if (isBuiltIn(event.type)) return false;
  return builtInNameOf(event.type) !== undefined || isNegative(event);
}

/** A return has its own type and positive amounts, however it was written. */
export function withStoredType<Event extends EventInput>(event: Event, types: EventTypes): Event {
  const type = types.nameOf(event.type);
  if (!types.isReturn(event)) return type === event.type ? event : { ...event, type };
  const { quantity, value } = event;
  return {
    ...event,
    type: types.isPurchaseType(type) ? "refund" : type,
    quantity: quantity && Math.abs(quantity),
    value: value && Math.abs(value),
  };
}

/** Events with the same key are parts of one line of an order. They must have their stored types. */
export function lineKeyOf({ orderId, itemId, type }: EventInput): string {
  return JSON.stringify([orderId, itemId, type]);
}

/** Adds up the quantities and values of two parts of one line. The other fields are the first part's. */
export function addUp<Event extends EventInput>(first: Event, second: Event): Event {
  const hasValue = first.value != null || second.value != null;
  const isInMoney = (part: Event): boolean =>
    part.type === "refund" && part.quantity == null && part.value != null;
  return {
    ...first,
    userId: first.userId ?? second.userId,
    quantity:
      isInMoney(first) && isInMoney(second)
        ? undefined
        : rounded((first.quantity ?? 1) + (second.quantity ?? 1)),
    value: hasValue ? rounded((first.value ?? 0) + (second.value ?? 0)) : undefined,
  };
}

/** Removes floating-point noise: 3 times 1.1 is 3.3, and not 3.3000000000000003. */
export function rounded(amount: number): number {
  return Number(amount.toPrecision(15));
}
