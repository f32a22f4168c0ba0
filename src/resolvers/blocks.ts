// Blocked items.

import { blockItems, countBlocks, listBlocks, unblockItems } from "../store/catalog/blocks.js";
import { paginate, textKey } from "./connection.js";
import type { Resolvers } from "./generated/schema.js";
import { followed, refusal, tooManyRows, userErrorsOf } from "./payloads.js";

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
      const tooMany = tooManyRows(context, "ids", ids);
      if (tooMany) return { ...(await refusal(context, tooMany)), unknownIds: [] };
      const { problems, catalogVersion, ...rest } = await blockItems(context.db, ids, reason);
      const userErrors = userErrorsOf(problems);
      return { ...rest, userErrors, catalogVersion: await followed(context, catalogVersion) };
    },
    async unblockItems(_, { ids }, context) {
      const tooMany = tooManyRows(context, "ids", ids);
      if (tooMany) return refusal(context, tooMany);
      const { count, problems, catalogVersion } = await unblockItems(context.db, ids);
      const userErrors = userErrorsOf(problems);
      return { count, userErrors, catalogVersion: await followed(context, catalogVersion) };
    },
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
