// Event types, private attributes, and the whole configuration as one document.

import { authorOf } from "../access/scopes.js";
import { applyConfig, checkAttributeName } from "../lists/placements/config-apply.js";
import { exportConfig } from "../lists/placements/config-export.js";
import { measureAllLists } from "../store/catalog/set-entries.js";
import { setAttributePrivacy } from "../store/config/config.js";
import { headVersion } from "../store/database/change-log.js";
import { writeCatalog } from "../store/database/commit.js";
import { checkEventType, defineEventType } from "../store/events/types.js";
import type { Resolvers } from "./generated/schema.js";
import { followed, refusal, refused, userErrorsOf } from "./payloads.js";

export const configResolvers: Resolvers = {
  Query: {
    // The configuration has no pages and no loader, and holds every list of every set.
    config: (_, __, { db, answer }) =>
      answer.loadInTurn(async () => {
        answer.expect(await measureAllLists(db));
        return exportConfig(db);
      }),
    async eventTypes(_, __, { shop }) {
      await shop.read();
      return [...shop.config.eventTypes.byName.values()];
    },
  },
  Mutation: {
    async setEventType(_, { name, input }, { db, shop }) {
      const problem = checkEventType(name, input, db.limits);
      if (problem) return refused(problem, problem.path[0] === "name" ? undefined : "input");
      const { catalogVersion } = await writeCatalog(db, async (write) => ({
        isChanged: await defineEventType(write, name, input),
      }));
      await shop.follower.reach(catalogVersion);
      return { eventType: shop.config.eventTypes.byName.get(name), userErrors: [] };
    },
    async setAttributePrivacy(_, { name, private: isPrivate }, context) {
      const problem = checkAttributeName(name, context.db.limits);
      if (problem) return refusal(context, problem);
      const { catalogVersion } = await setAttributePrivacy(context.db, name, isPrivate);
      return { catalogVersion: await followed(context, catalogVersion), userErrors: [] };
    },
    async applyConfig(_, { config, ...options }, context) {
      const { db, shop, caller } = context;
      await shop.read();
      const { changes, problems } = await applyConfig(db, shop.constraints, config, {
        ...options,
        author: authorOf(caller),
      });
      await followed(context, await headVersion(db));
      return { changes, userErrors: userErrorsOf(problems, "config") };
    },
  },
};
