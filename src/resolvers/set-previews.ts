// Changes to constraint sets, tried before they are saved.

import { previewSet } from "../constraints/set-preview.js";
import { checkLimit } from "../limits.js";
import type { Resolvers } from "./generated/schema.js";
import { pageOfItems } from "./items.js";

export const setPreviewResolvers: Resolvers = {
  Query: {
    async previewConstraintSet(_, { id, input }, { shop, db }) {
      for (const list of ["include", "exclude"] as const)
        checkLimit(`The length of ${list}`, input[list]?.length ?? 0, db.limits, "idsPerList");
      await shop.read();
      return previewSet(shop.constraints, id, input, db.clock(), db.limits);
    },
  },
  ConstraintSetPreview: {
    items: ({ after }, page, context) => pageOfItems(context, page, after),
    entering: ({ before, after }, page, context) =>
      pageOfItems(context, page, after.new_difference(before)),
    leaving: ({ before, after }, page, context) =>
      pageOfItems(context, page, before.new_difference(after)),
  },
};
