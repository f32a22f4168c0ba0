// Trains the kinds of model that have no ranker of their own, and gives them one.

import { fitItemWords } from "../models/content/content.js";
import { countEvents, withExamples } from "../models/histories.js";
import { modelKind } from "../models/kinds.js";
import type { TrainedModel, TrainingData, TrainingMonitor } from "../models/learning.js";
import { writeModelFile } from "../models/model-file.js";
import type { StoredRanker } from "../models/ranker/ranker-alone.js";
import { countTransitions } from "../models/transitions.js";
import { indicesBelow } from "../tensor/matrix.js";
import { Random } from "../tensor/random.js";
import { trainDiffRec } from "./kinds/diffrec.js";
import { trainGpt4Rec } from "./kinds/gpt4rec.js";
import { trainNova } from "./kinds/nova-bert.js";
import { type EarlyModel, RankerStage } from "./ranker/stage.js";
import { type Guide, type HeldOut, holdOut, reportWith } from "./validation.js";

/** Each takes the settings that its kind has parsed. */
type Recipe = (
  data: TrainingData,
  settings: never,
  guide: Guide,
  monitor: TrainingMonitor,
) => Promise<TrainedModel>;

const recipes: Record<string, Recipe> = {
  "nova-bert": trainNova,
  diffrec: trainDiffRec,
  gpt4rec: trainGpt4Rec,
};

/** It first learns without what `stage` holds out, and `early` is how it stood then. */
export async function trainAdviser(
  kind: string,
  data: TrainingData,
  given: Record<string, unknown>,
  stage: RankerStage | undefined,
  monitor: TrainingMonitor,
): Promise<{ model: TrainedModel; early?: EarlyModel }> {
  const settings = modelKind(kind).parseSettings(given) as { seed: number };
  const itemCount = data.contents.length;
  let early: EarlyModel | undefined;
  const guide: Guide = {
    heldOut:
      (stage && heldOutOf(stage, itemCount)) ??
      holdOut(data.histories, itemCount, new Random(settings.seed)),
    onClimbed(model, mostQuestions): void {
      if (!stage?.periods) return;
      const bytes = writeModelFile({ kind, itemNumbers: indicesBelow(itemCount), model });
      early = { bytes, mostQuestions };
    },
  };
  return { model: await recipes[kind](data, settings as never, guide, monitor), early };
}

function heldOutOf({ periods }: RankerStage, itemCount: number): HeldOut | undefined {
  if (!periods) return undefined;
  const { histories, training, baskets, fitted } = periods;
  const cases = fitted.flatMap((place) => {
    const { start, event } = baskets[place];
    return event > start ? { start, event } : [];
  });
  return cases.length > 0 ? { histories, training, itemCount, cases } : undefined;
}

/** With too few events to fit a ranker, the model serves in its own order. */
export async function trainWithRanker(
  kind: string,
  data: TrainingData,
  given: Record<string, unknown>,
  monitor: TrainingMonitor,
): Promise<TrainedModel & { ranker?: StoredRanker }> {
  const { seed, ranker } = modelKind(kind).parseSettings(given) as {
    seed: number;
    ranker: boolean;
  };
  if (!ranker) return (await trainAdviser(kind, data, given, undefined, monitor)).model;
  const [itemCount, random] = [data.contents.length, new Random(seed)];
  const stage = new RankerStage(withExamples(data.histories), itemCount, random, monitor);
  const text = fitItemWords(data.contents, random);
  const { model, early } = await trainAdviser(kind, data, given, stage, monitor);
  const fitted = early && (await (await stage.start(async () => text, early))?.finish());
  if (!fitted) return model;
  return {
    ...model,
    report: { ...model.report, ...reportWith(model.report?.curve ?? [], fitted.validation) },
    ranker: {
      ...fitted.ranker,
      ...text,
      knowsOrders: stage.layout.hasOrders,
      eventCounts: countEvents(data.histories, itemCount),
      transitions: countTransitions(data.histories, itemCount),
    },
  };
}
