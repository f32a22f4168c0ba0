// Joins the events that one write or one file gives for the same line of an order.

import type { Problem } from "../inputs.js";
import { addUp, type IncomingEvent } from "./incoming.js";
import { otherUsersLine } from "./repeats.js";

export class Line<Event extends IncomingEvent> {
  private readonly ids = new Set<unknown>();

  constructor(public total: Event) {
    this.ids.add(total.id);
  }

  /** A part with the same ID as an earlier part is a second delivery of it, and adds nothing. */
  add(part: Event): Problem | undefined {
    const { userId } = this.total;
    if (userId != null && part.userId != null && part.userId !== userId) return otherUsersLine;
    if (part.id == null || !this.ids.has(part.id)) this.total = addUp(this.total, part);
    this.ids.add(part.id);
    return undefined;
  }
}
