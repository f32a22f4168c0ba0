// Events.

import { hash } from "node:crypto";
import { z } from "zod";
import type { IncomingEvent } from "../store/events/incoming.js";
import { recordEvents } from "../store/events/record.js";
import { paginate } from "./connection.js";
import { type Context, ifVisible, userNamedBy } from "./context.js";
import type { EventInput, Resolvers } from "./generated/schema.js";
import { refusalOfSize, userErrorsOf } from "./payloads.js";

const eventKey = z.object({
  occurredAt: z.iso.datetime().refine((time) => time >= "0001"),
  number: z.string().regex(/^\d{1,18}$/),
});

async function incomingOf(context: Context, event: EventInput): Promise<IncomingEvent> {
  const userId = await userNamedBy(context, event.userId);
  const row = { ...event, type: event.type ?? "view", userId };
  // A token's IDs are its user's own, so that it cannot take one that another's event will need.
  // An event that came both with a token and with a key has two, and the one that is stored counts.
  const { id } = event;
  const ownId = id ? hash("sha256", JSON.stringify([userId, id]), "base64url") : undefined;
  return context.caller.token
    ? { ...row, id: ownId ?? id, otherId: ownId && (id as string), byToken: true }
    : { ...row, otherId: ownId };
}

export const eventResolvers: Resolvers = {
  Mutation: {
    async recordEvents(_, { events, atomic = false }, context) {
      const tooMany = refusalOfSize(context, "events", events);
      if (tooMany) return tooMany;
      const rows = await Promise.all(events.map((event) => incomingOf(context, event)));
      const { changed: count, problems } = await recordEvents(context.db, rows, { atomic });
      return { count, userErrors: userErrorsOf(problems, "events") };
    },
  },
  User: {
    events: ({ id: userId }, page, { db, loaders }) =>
      paginate(page, db.limits, {
        name: "events",
        key: eventKey,
        keyOf: ({ occurredAt, number }) => ({
          occurredAt: occurredAt.toISOString(),
          number: String(number),
        }),
        read: (take, before) => loaders.events.load({ userId, take, before }),
        count: () => loaders.eventCount.load(userId),
      }),
  },
  Event: {
    quantity: ({ quantity, format }) => (format === 1 ? null : (quantity ?? 1)),
    valueIsMoney: ({ format }) => format !== 1,
    item: ({ itemId }, _, context) => ifVisible(context, context.loaders.item.load(itemId)),
  },
};
