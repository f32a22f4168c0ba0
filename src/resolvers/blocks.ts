// Blocked items.

import { blockItems, countBlocks, listBlocks, unblockItems } from "../catalog/blocks.js";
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
    async block({ id, parentNumber }, _, { loaders, recommender }) {
      const own = await loaders.block.load(id);
      const parent =
        own || parentNumber === null ? undefined : await recommender.items.load(parentNumber);
      return parent ? loaders.block.load(parent.id) : own;
    },
  },
  Block: { item: ({ itemId }, _, { loaders }) => loaders.item.load(itemId) },
};
