// Puts a person's likings into the orders that they belong to.

import type { PastEvent } from "./past-event.js";
import type { EventTypes } from "./types.js";

export interface Step {
  /** The lines of one order, or one event that is in none. */
  events: PastEvent[];
  isOrder: boolean;
}

/** An order stands where its first line does. `likings` are oldest first. */
export function stepsOf(likings: PastEvent[], types: EventTypes): Step[] {
  const steps: Step[] = [];
  const orders = new Map<string, Step>();
  for (const event of likings) {
    const { orderId } = event;
    const known = orderId === null ? undefined : orders.get(orderId);
    // Telling a type is slow, and the lines of an order nearly always have the same one.
    const isOrder =
      orderId !== null &&
      (known?.events[0].type === event.type || types.isPurchaseType(event.type));
    if (known && isOrder) {
      known.events.push(event);
      continue;
    }
    steps.push({ events: [event], isOrder });
    if (isOrder) orders.set(orderId, steps[steps.length - 1]);
  }
  return steps;
}
