// Constraint sets and their history.

import { authorOf, hiddenFrom } from "../access/scopes.js";
import { RuleError } from "../constraints/rules/rule-error.js";
import { Bitmap } from "../engine/bitmap.js";
import { InputError } from "../errors.js";
import { checkFirst } from "../lists/request.js";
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
import { likeText, numberKey, paginate, textKey } from "./connection.js";
import type { Context } from "./context.js";
import type { ConstraintSetInput, Resolvers, ResolversParentTypes } from "./generated/schema.js";
import { pageOfItems } from "./items.js";
import { followed, refusal, userErrorsOf } from "./payloads.js";

async function payloadOf(
  context: Context,
  { set, problems, catalogVersion }: SetWriteResult,
): Promise<ResolversParentTypes["ConstraintSetPayload"]> {
  const userErrors = userErrorsOf(problems);
  return {
    constraintSet: set,
    userErrors,
    catalogVersion: await followed(context, catalogVersion),
  };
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

function firstOf(ids: string[], first: number | null | undefined, { db }: Context): string[] {
  if (first == null) return ids;
  checkFirst(first, db.limits);
  return ids.slice(0, first);
}

export const constraintSetResolvers: Resolvers = {
  Query: {
    constraintSet: (_, { id }, { loaders }) => loaders.set.load(id),
    constraintSets: (_, { search, ...page }, { db }) =>
      paginate(page, db.limits, {
        name: "sets",
        key: textKey,
        keyOf: ({ id }) => id,
        read: (take, after) => listSets(db, take, after, likeText(search, db.limits)),
        count: () => countSets(db, likeText(search, db.limits)),
      }),
  },
  Mutation: {
    async upsertConstraintSet(_, { id, input, expectedVersion }, context) {
      let rule: SetInput["rule"];
      try {
        rule = await checkedRule(context, id, input);
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const code = error instanceof RuleError ? "INVALID_RULE" : "TOO_LARGE";
        return refusal(context, { code, path: ["input", "rule"], message: error.message });
      }
      return payloadOf(
        context,
        await upsertSet(
          context.db,
          id,
          { ...input, rule },
          expectedVersion,
          authorOf(context.caller),
        ),
      );
    },
    updateConstraintSetItems: async (_, { id, ...lists }, context) =>
      payloadOf(context, await updateSetItems(context.db, id, lists, authorOf(context.caller))),
    revertConstraintSet: async (_, { id, version, expectedVersion }, context) =>
      payloadOf(
        context,
        await revertSet(
          context.db,
          id,
          version,
          expectedVersion,
          authorOf(context.caller),
          (text) => isHiddenRule(context, text),
        ),
      ),
    async deleteConstraintSet(_, { id }, context) {
      const { constraintSet, userErrors } = await payloadOf(
        context,
        await deleteSet(context.db, id, authorOf(context.caller)),
      );
      return { deletedId: constraintSet?.id, userErrors };
    },
  },
  ConstraintSet: {
    rule: ({ rule }, _, context) => (rule === null || isHiddenRule(context, rule) ? null : rule),
    size: async ({ id }, _, context) => (await membersOf(context, id)).size(),
    items: async ({ id }, page, context) =>
      pageOfItems(context, page, await membersOf(context, id)),
    included: async ({ id }, { first }, context) =>
      firstOf((await context.loaders.setLists.load({ setId: id })).included, first, context),
    excluded: async ({ id }, { first }, context) =>
      firstOf((await context.loaders.setLists.load({ setId: id })).excluded, first, context),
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
  ConstraintSetRevision: {
    included: async (revision, _, { loaders }) => (await loaders.setLists.load(revision)).included,
    excluded: async (revision, _, { loaders }) => (await loaders.setLists.load(revision)).excluded,
  },
};
