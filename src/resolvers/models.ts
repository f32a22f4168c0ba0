// Trained models.

import {
  activateModel,
  countModels,
  listModels,
  requireModel,
  trainingReportOf,
} from "../catalog/models.js";
import { InputError } from "../errors.js";
import { paginate, textKey } from "./connection.js";
import type { ModelKind, Resolvers } from "./generated/schema.js";
import { followed } from "./payloads.js";

export const modelResolvers: Resolvers = {
  Query: {
    model: (_, { id }, { loaders }) => loaders.model.load(id),
    models: (_, page, { db }) =>
      paginate(page, db.limits, {
        name: "models",
        key: textKey,
        keyOf: ({ id }) => id,
        read: (take, after) => listModels(db, take, after),
        count: () => countModels(db),
      }),
  },
  Mutation: {
    async activateModel(_, { id }, context) {
      const { db, recommender, loaders } = context;
      try {
        const model = await requireModel(db, id);
        // Loaded first, so that no request waits for it and one that does not load is never active.
        await recommender.models.use(id, async (loaded) => loaded?.follow());
        await followed(context, (await activateModel(db, model)).catalogVersion);
        return { model, userErrors: [] };
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        const code = (await loaders.model.load(id)) ? "INVALID" : "NOT_FOUND";
        return { userErrors: [{ code, path: ["id"], message: error.message }] };
      }
    },
  },
  Model: {
    kind: ({ kind }) => kind.toUpperCase().replaceAll("-", "_") as ModelKind,
    validation: (model) => trainingReportOf(model)?.validation ?? null,
    lossCurve: (model) => trainingReportOf(model)?.curve ?? [],
    codeUse: (model) => trainingReportOf(model)?.codes?.use ?? null,
    collisions: (model) => trainingReportOf(model)?.codes?.collisions ?? null,
    warnings: (model) => trainingReportOf(model)?.warnings ?? [],
    async active({ id }, _, { recommender: { live } }) {
      await live.read();
      return id === live.activeModelId;
    },
  },
};
