// The state of the shop, and of the processes that serve it.

import type { Shop } from "../shop/shop.js";
import { type Advice, readAdvice } from "../store/advice.js";
import { readStatus } from "../store/status.js";
import type { Resolvers } from "./generated/schema.js";

/** Only a process that holds the catalog can tell. */
async function emptinessOf(shop: Shop): Promise<Advice[]> {
  await shop.read();
  const { constraints } = shop;
  const { items } = constraints.eligible(constraints.bind({ isEnforced: true }));
  if (!items.isEmpty() || constraints.items.roots.isEmpty()) return [];
  const constraintSets = [...constraints.sets.enforcedIds].sort();
  const cause =
    constraintSets.length > 0
      ? `No listed, unblocked item is in all the enforced sets: ${constraintSets.join(", ")}.`
      : "Every item is blocked or unlisted.";
  return [
    { kind: "NOTHING_ELIGIBLE", message: `Every list is empty. ${cause}`, cause, constraintSets },
  ];
}

export const statusResolvers: Resolvers = {
  Query: {
    async status(_, __, { db, shop }) {
      const [status, [emptiness]] = [await readStatus(db), await emptinessOf(shop)];
      return { ...status, nextStep: emptiness?.message ?? status.nextStep };
    },
    advice: async (_, __, { db, shop }) => [
      ...(await emptinessOf(shop)),
      ...(await readAdvice(db)),
    ],
  },
  Advice: { constraintSets: ({ constraintSets = [] }) => constraintSets },
  Process: { catalogVersion: ({ catalogVersion }) => String(catalogVersion) },
};
