// Events.

import { z } from "zod";
import { recordEvents } from "../catalog/events.js";
import { paginate } from "./connection.js";
import type { Resolvers } from "./generated/schema.js";
import { refusal, tooManyRows, userErrorsOf } from "./payloads.js";

const eventKey = z.object({
  occurredAt: z.iso.datetime().refine((time) => time >= "0001"),
  number: z.string().regex(/^\d{1,18}$/),
});

export const eventResolvers: Resolvers = {
  Mutation: {
    async recordEvents(_, { events, atomic }, context) {
      const tooMany = tooManyRows(context, "events", events);
      if (tooMany) return refusal(context, tooMany);
      const rows = events.map((event) => ({ ...event, type: event.type ?? "view" }));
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
  Event: { item: ({ itemId }, _, { loaders }) => loaders.item.load(itemId) },
};
