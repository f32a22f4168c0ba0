// Whom to tell about an item.

import { z } from "zod";
import { Audiences, type Place } from "../lists/audience/audiences.js";
import { memoize } from "../memoize.js";
import type { Shop } from "../shop/shop.js";
import type { User } from "../store/users/users.js";
import { type Connection, pageThrough, textKey } from "./connection.js";
import type { Context } from "./context.js";
import type { Resolvers } from "./generated/schema.js";

export type AudienceSource = Omit<Connection<Place>, "totalCount">;

const audiencesOf = memoize((shop: Shop) => new Audiences(shop));
const placeKey = z.object({ userId: textKey, score: z.number(), rankingId: z.string() });

/** One who is erased at this very moment is left out. */
async function edgesOf(
  { edges }: AudienceSource,
  context: Context,
): Promise<{ node: User; score: number; cursor: string }[]> {
  const all = await edges({}, context);
  const users = await Promise.all(all.map(({ node }) => context.loaders.user.load(node.userId)));
  return all.flatMap(({ node: { score }, cursor }, at) => {
    const node = users[at];
    return node ? { node, score, cursor } : [];
  });
}

export const audienceResolvers: Resolvers = {
  Query: {
    async audience(_, { itemId, includeBuyers, ...page }, context) {
      const { shop, db } = context;
      const request = { itemId, includeBuyers };
      const connection = pageThrough(page, db.limits, {
        name: "audience",
        key: placeKey.extend({
          itemId: z.literal(itemId),
          includeBuyers: z.literal(includeBuyers),
        }),
        keyOf: (place: Place) => ({ ...place, ...request }),
        read: (take, after) => audiencesOf(shop).read(request, take, after),
      });
      // Read here, so that an unknown item is one error, of this field.
      await connection.nodes({}, context);
      return connection;
    },
  },
  AudienceConnection: {
    edges: (connection, _, context) => edgesOf(connection, context),
    nodes: async (connection, _, context) =>
      (await edgesOf(connection, context)).map(({ node }) => node),
  },
};
