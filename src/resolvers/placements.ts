// Placements, their history and their reports.

import { authorOf, hiddenFrom } from "../access/scopes.js";
import { InputError } from "../errors.js";
import { editPlacement, noSuchPlacement, type PlacementEdit } from "../lists/placements/edit.js";
import { withoutPrivateParts } from "../lists/placements/private-parts.js";
import { reportOn } from "../lists/placements/report.js";
import { trafficOf } from "../lists/placements/traffic.js";
import { writeAs } from "../store/catalog/constraint-sets.js";
import {
  countPlacements,
  deletePlacementIn,
  listPlacementRevisions,
  listPlacements,
} from "../store/config/placements.js";
import { numberKey, paginate, storedList } from "./connection.js";
import type { Context } from "./context.js";
import type { Resolvers, ResolversParentTypes } from "./generated/schema.js";
import { followed, payloadOf, refused } from "./payloads.js";

const mostHours = 90 * 24;

async function edit(
  context: Context,
  change: Omit<PlacementEdit, "author" | "hidden">,
): Promise<ResolversParentTypes["PlacementPayload"]> {
  const { db, shop, caller } = context;
  await shop.read();
  const hidden = hiddenFrom(caller, shop.config.privateNames);
  const author = authorOf(caller);
  const editing = editPlacement(db, shop.constraints, { ...change, author, hidden });
  const { placement, ...payload } = await payloadOf(context, editing);
  return {
    ...payload,
    // This payload is the only way to a placement for a key without READ.
    placement: placement && {
      ...placement,
      definition: withoutPrivateParts(placement.definition, { hidden, limits: db.limits }),
    },
  };
}

export const placementResolvers: Resolvers = {
  Query: {
    placement: (_, { id }, { loaders }) => loaders.placement.load(id),
    placements: storedList(
      "placements",
      ({ prisma }, take, after) => listPlacements(prisma, take, after),
      countPlacements,
    ),
    async traffic(_, { hours }, { db, shop }) {
      if (hours < 1 || hours > mostHours)
        throw new InputError(`hours is ${hours}. Give 1 to ${mostHours}.`);
      await shop.requests.flush();
      return trafficOf(db, hours);
    },
  },
  Mutation: {
    upsertPlacement: (_, { input: { allowUnknownAttributes, ...input }, ...rest }, context) =>
      edit(context, { ...rest, change: { input, allowUnknownAttributes } }),
    revertPlacement: (_, { version, ...rest }, context) =>
      edit(context, { ...rest, change: { version } }),
    async deletePlacement(_, { id }, context) {
      const { db, caller } = context;
      const { isFound, catalogVersion } = await writeAs(db, authorOf(caller), async (write) => ({
        isFound: await deletePlacementIn(write, id),
      }));
      await followed(context, catalogVersion);
      return isFound ? { deletedId: id, userErrors: [] } : refused(noSuchPlacement(id));
    },
  },
  Placement: {
    description: ({ definition }) => definition.description ?? null,
    where: ({ definition }) => definition.where ?? null,
    options: ({ definition }) => definition.options ?? null,
    orderBy: ({ definition }) => definition.orderBy ?? null,
    quotas: ({ definition }) => definition.quotas ?? [],
    pins: ({ definition }) => definition.pins ?? [],
    boosts: ({ definition }) => definition.boosts ?? [],
    caps: ({ definition }) => definition.caps ?? [],
    arms: ({ definition }) => definition.arms ?? [],
    history: ({ id, version }, page, { db }) =>
      paginate(page, db.limits, {
        name: "placement history",
        key: numberKey,
        keyOf: (revision) => revision.version,
        read: (take, after = version + 1) => listPlacementRevisions(db.prisma, id, after - 1, take),
        count: () => version,
      }),
    async report(placement, period, { db, shop }) {
      await Promise.all([shop.requests.flush(), shop.read()]);
      return reportOn(db, placement, shop.config.eventTypes, period);
    },
  },
};
