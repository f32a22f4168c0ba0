// Blocked items.

import { blockItems, countBlocks, listBlocks, unblockItems } from "../store/catalog/blocks.js";
import { paginate, textKey } from "./connection.js";
import type { Resolvers } from "./generated/schema.js";
import { payloadOf, refusalOfSize } from "./payloads.js";

export const blockResolvers: Resolvers = {
  Query: {
    blocks: (_, page, { db }) =>
      paginate(page, db.limits, {
        name: "blocks",
        key: textKey,
        keyOf: ({ itemId }) => itemId,
        read: (take, after) => listBlocks(db, take, after),
        count: () => countBlocks(db),
      }),
  },
  Mutation: {
    async blockItems(_, { ids, reason }, context) {
      const tooMany = await refusalOfSize(context, "ids", ids);
      if (tooMany) return { ...tooMany, unknownIds: [] };
      return payloadOf(context, blockItems(context.db, ids, reason));
    },
    unblockItems: (_, { ids }, context) =>
      refusalOfSize(context, "ids", ids) ?? payloadOf(context, unblockItems(context.db, ids)),
  },
  Item: {
    async block({ id, number, parentNumber }, _, { loaders, shop }) {
      const [own] = await Promise.all([loaders.block.load(id), shop.read()]);
      if (own) return own;
      const { items } = shop.constraints;
      const holder = items.blockedThrough(number).at(0) ?? parentNumber;
      return holder === null ? null : loaders.block.load(items.idOf(holder));
    },
  },
  Block: { item: ({ itemId }, _, { loaders }) => loaders.item.load(itemId) },
};
