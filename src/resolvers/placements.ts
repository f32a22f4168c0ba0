// Placements, their history and their reports.

import { authorOf, hiddenFrom } from "../access/scopes.js";
import { InputError } from "../errors.js";
import { editPlacement, noSuchPlacement, type PlacementEdit } from "../lists/placements/edit.js";
import { withoutPrivateParts } from "../lists/placements/private-parts.js";
import { reportOn } from "../lists/placements/report.js";
import { trafficOf } from "../lists/placements/traffic.js";
import { writeAs } from "../store/catalog/constraint-sets.js";
import type { Window } from "../store/config/placement-definition.js";
import {
  countPlacements,
  deletePlacementIn,
  listPlacementRevisions,
  listPlacements,
} from "../store/config/placements.js";
import { numberKey, paginate, textKey } from "./connection.js";
import type { Context } from "./context.js";
import type { Arm, Resolvers, ResolversParentTypes } from "./generated/schema.js";
import { followed, userErrorsOf } from "./payloads.js";

const mostHours = 90 * 24;

async function edit(
  context: Context,
  change: Omit<PlacementEdit, "author" | "hidden">,
): Promise<ResolversParentTypes["PlacementPayload"]> {
  const { db, shop, caller } = context;
  await shop.read();
  const hidden = hiddenFrom(caller, shop.config.privateNames);
  const { placement, problems, catalogVersion } = await editPlacement(db, shop.constraints, {
    ...change,
    author: authorOf(caller),
    hidden,
  });
  return {
    // This payload is the only way to a placement for a key without READ.
    placement: placement && {
      ...placement,
      definition: withoutPrivateParts(placement.definition, { hidden, limits: db.limits }),
    },
    userErrors: userErrorsOf(problems),
    catalogVersion: await followed(context, catalogVersion),
  };
}

function withDates<Entry extends Window>(
  entries: Entry[] | undefined,
): (Omit<Entry, keyof Window> & { from?: Date; until?: Date })[] | undefined {
  const dateOf = (text?: string): Date | undefined =>
    text === undefined ? undefined : new Date(text);
  return entries?.map((entry) => ({
    ...entry,
    from: dateOf(entry.from),
    until: dateOf(entry.until),
  }));
}

export const placementResolvers: Resolvers = {
  Query: {
    placement: (_, { id }, { loaders }) => loaders.placement.load(id),
    placements: (_, page, { db }) =>
      paginate(page, db.limits, {
        name: "placements",
        key: textKey,
        keyOf: ({ id }) => id,
        read: (take, after) => listPlacements(db.prisma, take, after),
        count: () => countPlacements(db),
      }),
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
      const { isFound, catalogVersion } = await writeAs(
        context.db,
        authorOf(context.caller),
        async (write) => ({
          isFound: await deletePlacementIn(write, id),
        }),
      );
      await followed(context, catalogVersion);
      return isFound
        ? { deletedId: id, userErrors: [] }
        : { userErrors: userErrorsOf([noSuchPlacement(id)]) };
    },
  },
  Placement: {
    description: ({ definition }) => definition.description ?? null,
    where: ({ definition }) => definition.where ?? null,
    options: ({ definition }) => definition.options ?? null,
    quotas: ({ definition }) => withDates(definition.quotas) ?? [],
    pins: ({ definition }) => withDates(definition.pins) ?? [],
    boosts: ({ definition }) => withDates(definition.boosts) ?? [],
    caps: ({ definition }) => definition.caps ?? [],
    arms: ({ definition: { arms = [] } }) =>
      arms.map(
        (arm): Arm => ({
          ...arm,
          quotas: withDates(arm.quotas),
          pins: withDates(arm.pins),
          boosts: withDates(arm.boosts),
        }),
      ),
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
