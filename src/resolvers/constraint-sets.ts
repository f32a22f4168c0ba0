// Constraint sets, their history, and previews of changes to them.

import { authorOf, hiddenFrom } from "../access/scopes.js";
import { previewSet } from "../constraints/set-preview.js";
import { warningsOfValues } from "../constraints/unknown-values.js";
import { Bitmap } from "../engine/bitmap.js";
import { InputError } from "../errors.js";
import { experimentsOver } from "../lists/placements/draft.js";
import { problemOf } from "../lists/placements/problems.js";
import { checkFirst } from "../lists/request.js";
import type { Author } from "../store/author.js";
import {
  countSets,
  deleteSet,
  listSets,
  revertSet,
  type SetInput,
  type SetWriteResult,
  updateSetItems,
  upsertSet,
} from "../store/catalog/constraint-sets.js";
import type { Database } from "../store/database/database.js";
import { numberKey, paginate, storedList } from "./connection.js";
import type { Context } from "./context.js";
import type { ConstraintSetInput, Resolvers, ResolversParentTypes } from "./generated/schema.js";
import { pageOfItems } from "./items.js";
import { payloadOf, refusal } from "./payloads.js";

async function setPayloadOf(
  context: Context,
  write: (db: Database, author: Author) => Promise<SetWriteResult>,
): Promise<ResolversParentTypes["ConstraintSetPayload"]> {
  const { set, ...payload } = await payloadOf(context, write(context.db, authorOf(context.caller)));
  return { ...payload, constraintSet: set };
}

/** Whether a saved rule names an attribute that the caller may not read. */
function isHiddenRule({ shop, caller }: Context, text: string): boolean {
  return shop.constraints.namesAnyOf(text, hiddenFrom(caller, shop.config.privateNames));
}

async function checkedRule(
  { shop, caller }: Context,
  id: string,
  { rule: text, allowUnknownAttributes }: ConstraintSetInput,
): Promise<SetInput["rule"]> {
  if (text == null) return text;
  await shop.read();
  const { constraints, config } = shop;
  const saved = constraints.sets.byId.get(id);
  // A rule that is sent again as it is has passed already, with the rights of whoever saved it.
  if (saved?.rule?.text === text) return { text, uses: saved.uses };
  const privateNames = hiddenFrom(caller, config.privateNames);
  const guard = privateNames.size > 0 ? { privateNames, mayReadUser: true } : undefined;
  return { text, uses: constraints.checkSavedRule(text, { allowUnknownAttributes, guard }) };
}

/** A set that was deleted since its row was read has none, and does not fail the whole list. */
async function membersOf({ shop }: Context, id: string): Promise<Bitmap> {
  await shop.read();
  const { constraints } = shop;
  if (!constraints.sets.byId.has(id)) return new Bitmap();
  return constraints.eligible(constraints.bind({ constraintSets: [id], isEnforced: false })).items;
}

function partOf(
  ids: string[],
  { first, skip }: { first?: number | null; skip: number },
  { db }: Context,
): string[] {
  // Without first, each alias of the field would copy the whole list.
  if (skip < 0 || (skip > 0 && first == null))
    throw new InputError("Give skip as 0 or more, together with first.");
  if (first == null) return ids;
  checkFirst(first, db.limits);
  return ids.slice(skip, skip + first);
}

export const constraintSetResolvers: Resolvers = {
  Query: {
    constraintSet: (_, { id }, { loaders }) => loaders.set.load(id),
    constraintSets: storedList("sets", listSets, countSets),
    async previewConstraintSet(_, { id, input }, { shop, db }) {
      await shop.read();
      return previewSet(shop.constraints, id, input, db.clock(), db.limits);
    },
  },
  Mutation: {
    async upsertConstraintSet(_, { id, input, expectedVersion }, context) {
      let rule: SetInput["rule"];
      try {
        rule = await checkedRule(context, id, input);
      } catch (error) {
        return refusal(context, problemOf(error, ["input", "rule"], "TOO_LARGE"));
      }
      return setPayloadOf(context, (db, author) =>
        upsertSet(db, id, { ...input, rule }, expectedVersion, author),
      );
    },
    updateConstraintSetItems: (_, { id, ...lists }, context) =>
      setPayloadOf(context, (db, author) => updateSetItems(db, id, lists, author)),
    revertConstraintSet: (_, { id, version, expectedVersion }, context) =>
      setPayloadOf(context, (db, author) =>
        revertSet(db, id, version, expectedVersion, author, (text) => isHiddenRule(context, text)),
      ),
    async deleteConstraintSet(_, { id }, context) {
      const { constraintSet, userErrors } = await setPayloadOf(context, (db, author) =>
        deleteSet(db, id, author),
      );
      return { deletedId: constraintSet?.id, userErrors };
    },
  },
  ConstraintSet: {
    rule: ({ rule }, _, context) => (rule === null || isHiddenRule(context, rule) ? null : rule),
    size: async ({ id }, _, context) => (await membersOf(context, id)).size(),
    items: async ({ id }, page, context) =>
      pageOfItems(context, page, await membersOf(context, id)),
    included: async ({ id }, part, context) =>
      partOf((await context.loaders.setLists.load({ setId: id })).included, part, context),
    excluded: async ({ id }, part, context) =>
      partOf((await context.loaders.setLists.load({ setId: id })).excluded, part, context),
    includedCount: async ({ id }, _, { loaders }) =>
      (await loaders.setLists.load({ setId: id })).included.length,
    excludedCount: async ({ id }, _, { loaders }) =>
      (await loaders.setLists.load({ setId: id })).excluded.length,
    history: ({ id: setId, version }, page, { db, loaders }) =>
      paginate(page, db.limits, {
        name: "history",
        key: numberKey,
        keyOf: (revision) => revision.version,
        read: (take, after = version + 1) =>
          loaders.revisions.load({ setId, take, from: Math.min(version, after - 1) }),
        count: () => version,
      }),
    async trie({ id }, { model: modelId }, { shop }) {
      await shop.read();
      return shop.models.use(modelId, async (model) => {
        const hasCodes = model?.client.threads.traits.levels !== undefined;
        if (!hasCodes || !shop.constraints.sets.byId.has(id)) return null;
        const filter = shop.constraints.bind({ constraintSets: [id], isEnforced: true });
        const eligible = shop.constraints.eligible(filter);
        await model.follow();
        const report = await model.client.threads.onFirst("reportTrie", eligible);
        return { ...report, builtAtVersion: String(report.builtAtVersion) };
      });
    },
  },
  ConstraintSetPreview: {
    warnings: ({ rule }, _, { shop, db }) =>
      rule === undefined ? [] : warningsOfValues(shop.constraints, [rule], db.limits),
    changedExperiments: ({ before, after, affected }, _, { shop }) =>
      before.equals(after) ? [] : experimentsOver(shop, affected),
    items: ({ after }, page, context) => pageOfItems(context, page, after),
    entering: ({ before, after }, page, context) =>
      pageOfItems(context, page, after.new_difference(before)),
    leaving: ({ before, after }, page, context) =>
      pageOfItems(context, page, before.new_difference(after)),
  },
  ConstraintSetRevision: {
    included: async (revision, _, { loaders }) => (await loaders.setLists.load(revision)).included,
    excluded: async (revision, _, { loaders }) => (await loaders.setLists.load(revision)).excluded,
    includedCount: async (revision, _, { loaders }) =>
      (await loaders.setLists.load(revision)).included.length,
    excludedCount: async (revision, _, { loaders }) =>
      (await loaders.setLists.load(revision)).excluded.length,
  },
};
