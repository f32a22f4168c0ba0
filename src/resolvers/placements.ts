// Placements and their history.

import { authorOf, hiddenFrom } from "../access/scopes.js";
import { InputError } from "../errors.js";
import { doubtsAbout } from "../lists/placements/doubts.js";
import {
  editPlacement,
  noSuchPlacement,
  type PlacementEdit,
  previewEdit,
} from "../lists/placements/edit.js";
import { withoutPrivateParts } from "../lists/placements/private-parts.js";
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
import { followed, payloadOf, refused, userErrorsOf } from "./payloads.js";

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
    async previewPlacement(_, { id, input, version }, { db, shop, caller }) {
      if ((input == null) === (version == null))
        throw new InputError("Give either input or version.");
      const { allowUnknownAttributes, ...parts } = input ?? {};
      const change = version == null ? { input: parts, allowUnknownAttributes } : { version };
      await shop.read();
      const edit = { id, change, author: authorOf(caller), hidden: new Set<string>() };
      return previewEdit(db, shop.constraints, edit);
    },
  },
  PlacementPreview: {
    doubts: ({ checked }, _, { shop }) => (checked ? doubtsAbout(shop, checked.definition) : []),
    userErrors: ({ problems }) => userErrorsOf(problems),
  },
  Mutation: {
    upsertPlacement: (_, { input: { allowUnknownAttributes, ...input }, ...rest }, context) =>
      edit(context, { ...rest, change: { input, allowUnknownAttributes } }),
    revertPlacement: (_, { version, ...rest }, context) =>
      edit(context, { ...rest, change: { version } }),
    endExperiment: (_, { placement: id, keep, expectedVersion }, context) =>
      edit(context, { id, change: { keep }, expectedVersion }),
    async deletePlacement(_, { id }, context) {
      const { db, caller } = context;
      const { isFound, catalogVersion } = await writeAs(db, authorOf(caller), async (write) => ({
        isFound: await deletePlacementIn(write, id, new Date(db.clock())),
      }));
      await followed(context, catalogVersion);
      return isFound ? { deletedId: id, userErrors: [] } : refused(noSuchPlacement(id));
    },
  },
  Boost: { constraintSet: ({ constraintSet }) => constraintSet ?? "" },
  Placement: {
    description: ({ definition }) => definition.description ?? null,
    where: ({ definition }) => definition.where ?? null,
    options: ({ definition }) => definition.options ?? null,
    serves: ({ definition }) => definition.serves ?? "RECOMMENDATIONS",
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
  },
};
