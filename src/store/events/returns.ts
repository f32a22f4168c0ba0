// Sets one person's returns against their purchases.

import type { PastEvent } from "./past-event.js";
import type { EventTypes } from "./types.js";

/** Returns the same key for IDs that count as one item, such as a product and its variants. */
export type ItemKey = (itemId: string) => unknown;

/** A share of a purchase that is smaller than this is a rounding error, and counts as 0. */
const leastShare = 1e-9;

/**
 * The same events in the same order, each purchase and return with only what is left of it: a
 * quantity of 0 if nothing is. A return takes from its own order if that has the item, and else
 * from the latest purchases before it. `events` are oldest first.
 */
export function afterReturns(events: PastEvent[], types: EventTypes, keyOf: ItemKey): PastEvent[] {
  return setAgainst(events, types, keyOf, new Remainders("pieces"));
}

/**
 * The same for a shop's books, where a return takes back the money that it names, or else that of
 * its pieces. Variants differ in price, so it goes to its own variant before any other.
 */
export function afterRefunds(events: PastEvent[], types: EventTypes, keyOf: ItemKey): PastEvent[] {
  const paid = events.filter((event) => event.value !== 0 || !types.isReturn(event));
  const rest = setAgainst(paid, types, (itemId) => itemId, new Remainders("money"));
  return setAgainst(rest, types, keyOf, new Remainders("money"));
}

function setAgainst(
  events: PastEvent[],
  types: EventTypes,
  keyOf: ItemKey,
  remainders: Remainders,
): PastEvent[] {
  const returns = new Set(events.filter((event) => types.isReturn(event)));
  if (returns.size === 0) return events;
  const byOrder = new Stacks<string>();
  for (const event of events) {
    if (event.orderId !== null && types.isPurchase(event))
      byOrder.of(event.orderId, keyOf(event.itemId)).push(event);
  }
  // A return whose order has the item goes first, so that the other returns take only what is left.
  const placed = [...returns]
    .map((event) => ({ event, purchases: byOrder.of(event.orderId ?? "", keyOf(event.itemId)) }))
    .filter(({ purchases }) => purchases.length > 0);
  for (const { event, purchases } of placed) {
    remainders.takeBack(event, purchases);
    remainders.close(event);
    returns.delete(event);
  }
  const earlier = new Stacks<null>();
  // Where times are whole days, a file that is newest first has a return before its purchase.
  const inTurn = events.toSorted(
    (a, b) => a.seconds - b.seconds || Number(returns.has(a)) - Number(returns.has(b)),
  );
  for (const event of inTurn) {
    if (returns.has(event)) remainders.takeBack(event, earlier.of(null, keyOf(event.itemId)));
    else if (types.isPurchase(event)) earlier.of(null, keyOf(event.itemId)).push(event);
  }
  return events.map((event) => remainders.restOf(event));
}

/** Purchases by group and item, the latest on top. */
class Stacks<Group> {
  private readonly groups = new Map<Group, Map<unknown, PastEvent[]>>();

  of(group: Group, item: unknown): PastEvent[] {
    const items = this.groups.get(group) ?? new Map<unknown, PastEvent[]>();
    const stack = items.get(item) ?? [];
    this.groups.set(group, items.set(item, stack));
    return stack;
  }
}

/** The share that is left of each purchase and return. */
class Remainders {
  private readonly shares = new Map<PastEvent, number>();

  constructor(private readonly measure: "pieces" | "money") {}

  /** Takes the purchases that it uses up off the stack. */
  takeBack(returned: PastEvent, purchases: PastEvent[]): void {
    while (purchases.length > 0 && this.shareOf(returned) > 0) {
      const purchase = purchases[purchases.length - 1];
      // A return that gives only money is measured in money.
      const isInMoney =
        (this.measure === "money" || returned.quantity === null) &&
        Boolean(returned.value && purchase.value);
      const sizeOf = (event: PastEvent): number =>
        Math.abs(isInMoney ? (event.value as number) : (event.quantity ?? 1));
      const leftOf = (event: PastEvent): number => this.shareOf(event) * sizeOf(event);
      const taken = Math.min(leftOf(returned), leftOf(purchase));
      for (const event of [returned, purchase]) {
        const share = (leftOf(event) - taken) / sizeOf(event);
        this.shares.set(event, share > leastShare ? share : 0);
      }
      // A shop may keep a fee out of a refund, so less than half a piece left counts as none.
      const isScrap = isInMoney && this.shareOf(purchase) * (purchase.quantity ?? 1) < 0.5;
      if (isScrap && this.measure === "pieces") this.close(purchase);
      if (this.shareOf(purchase) === 0) purchases.pop();
    }
  }

  close(event: PastEvent): void {
    this.shares.set(event, 0);
  }

  restOf(event: PastEvent): PastEvent {
    const share = this.shareOf(event);
    if (share === 1) return event;
    // Such a return keeps having no quantity, and so is still measured in money.
    const isInMoney = event.quantity === null && event.value && share > 0;
    return {
      ...event,
      quantity: isInMoney ? null : (event.quantity ?? 1) * share,
      value: event.value === null ? null : event.value * share,
    };
  }

  private shareOf(event: PastEvent): number {
    return this.shares.get(event) ?? 1;
  }
}
