// Trained models.

import { problemOf } from "../lists/placements/problems.js";
import { warmUp } from "../lists/serve.js";
import {
  countModels,
  deleteModel,
  findPreviousModel,
  listModels,
  type Model,
  noSuchModel,
  trainingReportOf,
} from "../store/models/models.js";
import { rollOut } from "../store/models/processes.js";
import { notFound } from "../store/validation.js";
import { storedList } from "./connection.js";
import type { Context } from "./context.js";
import { apiNameOf, ownNameOf } from "./enum-names.js";
import type { ModelKind, Resolvers, ResolversParentTypes } from "./generated/schema.js";
import { followed, refused, userErrorsOf } from "./payloads.js";

async function activate(
  context: Context,
  model: Model,
  path: string[],
): Promise<ResolversParentTypes["ActivateModelPayload"]> {
  try {
    // Here first, so that one that does not load is refused with the cause.
    await warmUp(context.shop, model.id);
    await followed(context, (await rollOut(context.db, model)).catalogVersion);
    return { model, userErrors: [] };
  } catch (error) {
    return refused(problemOf(error, path));
  }
}

export const modelResolvers: Resolvers = {
  Query: {
    model: (_, { id }, { loaders }) => loaders.model.load(id),
    models: storedList("models", listModels, countModels),
    async modelSettings(_, { kind }) {
      // Loaded here, so that a server that is never asked goes without the models' code.
      const { modelKind } = await import("../models/kinds.js");
      const { settings } = modelKind(ownNameOf(kind));
      return Object.entries(settings).map(([name, setting]) => ({ name, ...setting }));
    },
  },
  Mutation: {
    async activateModel(_, { id }, context) {
      const model = await context.loaders.model.load(id);
      if (model) return activate(context, model, ["id"]);
      return refused(notFound(["id"], noSuchModel(id)));
    },
    async activatePreviousModel(_, __, context) {
      const model = await findPreviousModel(context.db);
      if (model) return activate(context, model, []);
      const message = "No other stored model has been active. Name one with activateModel.";
      return refused(notFound([], message));
    },
    async deleteModel(_, { id }, { db, shop }) {
      const { problems } = await deleteModel(db, id);
      if (problems.length > 0) return { userErrors: userErrorsOf(problems) };
      shop.models.unload(id);
      return { deletedId: id, userErrors: [] };
    },
  },
  Model: {
    kind: ({ kind }) => apiNameOf<ModelKind>(kind),
    validation: (model) => trainingReportOf(model)?.validation ?? null,
    lossCurve: (model) => trainingReportOf(model)?.curve ?? [],
    codeUse: (model) => trainingReportOf(model)?.codes?.use ?? null,
    collisions: (model) => trainingReportOf(model)?.codes?.collisions ?? null,
    warnings: (model) => trainingReportOf(model)?.warnings ?? [],
    async active({ id }, _, { shop }) {
      await shop.read();
      return id === shop.catalog.activeModelId;
    },
  },
};
