// Turns a mutation's input into a job's task, and finds its mistakes now and not in a worker.

import { unknownSet } from "../constraints/rules/check.js";
import { problemIn } from "../lists/placements/problems.js";
import { listOptionsOf } from "../lists/request.js";
import { countEventsAfter } from "../store/events/listing.js";
import type { Problem } from "../store/inputs.js";
import { noSuchModel, trainingReportOf } from "../store/models/models.js";
import { checkText, invalid, isRecord, notFound, within } from "../store/validation.js";
import type { EvaluationTask } from "../training/evaluation/evaluate.js";
import { leastLaterOrders, tooFewLaterOrders } from "../training/evaluation/later-orders.js";
import type { ModelTask } from "../training/train-model.js";
import type { Context } from "./context.js";
import { ownNameOf } from "./enum-names.js";
import type { EvaluationInput, TrainModelInput } from "./generated/schema.js";

type ModelInput = Pick<TrainModelInput, "kind" | "settings">;

const mostStoredModels = 10;
const mostTrainings = 100;

export function modelTaskOf({ kind = "GENERATIVE", settings }: ModelInput): ModelTask {
  return { kind: ownNameOf(kind), settings: (settings ?? {}) as ModelTask["settings"] };
}

export async function checkModel(input: ModelInput): Promise<Problem | undefined> {
  const { kind, settings } = modelTaskOf(input);
  if (!isRecord(settings))
    return invalid(["settings"], 'Settings must be an object, such as {"seed": 7}.');
  // Loaded here, so that a server that is never asked to train goes without the models' code.
  const { modelKind } = await import("../models/kinds.js");
  const path = [input.kind === "IMPORTED" ? "kind" : "settings"];
  return (
    problemIn(path, () => modelKind(kind).parseSettings(settings)) ?? checkTexts(path, settings)
  );
}

export function evaluationTaskOf({
  models = [],
  decodings,
  protocol,
  split,
  slices,
  storedModels,
  without,
  ...rest
}: EvaluationInput): EvaluationTask {
  const given = Object.entries(rest).filter(([, value]) => value != null);
  return {
    ...Object.fromEntries(given),
    protocol: ownNameOf(protocol ?? "LEAVE_ONE_OUT"),
    split: ownNameOf(split ?? "TEST"),
    slices: slices ? [...new Set(slices)].map((name) => ownNameOf(name)) : undefined,
    storedModels: storedModels ? [...new Set(storedModels)] : undefined,
    without: without ? [...new Set(without)].map((name) => ownNameOf(name)) : undefined,
    models: models.map((model) => ({
      ...modelTaskOf(model),
      name: model.name ?? modelTaskOf(model).kind,
    })),
    decodings: decodings
      ? Object.fromEntries(decodings.map(({ name, options }) => [name, options ?? "unconstrained"]))
      : undefined,
  };
}

export async function checkEvaluation(
  input: EvaluationInput,
  { db, shop, loaders }: Context,
): Promise<Problem | undefined> {
  if ((input.storedModels?.length ?? 0) > mostStoredModels) {
    const message = `An evaluation may compare ${mostStoredModels} stored models.`;
    return { code: "TOO_LARGE", path: ["storedModels"], message };
  }
  for (const [at, id] of (input.storedModels ?? []).entries()) {
    if (input.protocol !== "REPLAY")
      return invalid(["protocol"], "A stored model is compared only by the protocol REPLAY.");
    if (input.split === "VALIDATION")
      return invalid(["split"], "A stored model is compared only on the split TEST.");
    const model = await loaders.model.load(id);
    if (!model) return notFound(["storedModels", at], noSuchModel(id));
    const last = trainingReportOf(model)?.lastEventNumber ?? 0;
    const later = await countEventsAfter(db, last, leastLaterOrders);
    if (later < leastLaterOrders) return invalid(["storedModels", at], tooFewLaterOrders(later));
  }
  const { models, seeds, sample, easeRidge, within: setIds } = evaluationTaskOf(input);
  if (seeds?.length === 0 || seeds?.some((seed) => seed < 0))
    return invalid(["seeds"], "Give at least one seed, and none below 0.");
  if (models.length * (seeds?.length ?? 1) > mostTrainings)
    return {
      code: "TOO_LARGE",
      path: ["models"],
      message: `An evaluation may train ${mostTrainings} times.`,
    };
  if (new Set(models.map(({ name }) => name)).size < models.length)
    return invalid(["models"], "Give each model a name of its own.");
  if (sample !== undefined && sample < 1) return invalid(["sample"], "Give a number above 0.");
  if (easeRidge?.some((ridge) => ridge < 1)) return invalid(["easeRidge"], "Give numbers above 0.");
  for (const [at, model] of (input.models ?? []).entries()) {
    const problem = await checkModel(model);
    if (problem) return within("models", within(at, problem));
  }
  for (const [at, { options }] of (input.decodings ?? []).entries()) {
    const problem = problemIn(["decodings", at], () => listOptionsOf({ options }, 0, db.limits));
    if (problem) return problem;
  }
  await shop.read();
  const { byId } = shop.constraints.sets;
  const unknown = setIds?.find((id) => !byId.has(id));
  return unknown === undefined
    ? checkTexts([], input)
    : notFound(["within"], unknownSet(unknown, byId.keys()));
}

function checkTexts(path: Problem["path"], value: unknown): Problem | undefined {
  if (typeof value === "string") return checkText(path, value);
  return Object.entries(typeof value === "object" ? (value ?? {}) : {})
    .map(([name, inner]) => checkTexts([...path, name], inner))
    .find(Boolean);
}
