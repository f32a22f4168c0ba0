// Compares models, their decodings and the baselines on one split of the stored events.

import { setImmediate } from "node:timers/promises";
import { InputError } from "../../errors.js";
import type { SourceGroup } from "../../lists/sources/groups.js";
import type { Histories } from "../../models/histories.js";
import { modelKind } from "../../models/kinds.js";
import type { TrainedModel } from "../../models/learning.js";
import { Shop } from "../../shop/shop.js";
import type { Database } from "../../store/database/database.js";
import { type Model, requireModel, trainingReportOf } from "../../store/models/models.js";
import { type CatalogTrainingData, readTrainingData } from "../../store/models/training-data.js";
import { readTokenizer } from "../named-inputs.js";
import { checkRoomToTrain } from "../room.js";
import type { TrainingOptions } from "../thread.js";
import type { ModelTask } from "../train-model.js";
import { Asker, type Decoding } from "./asker.js";
import { baselinesOf } from "./baselines/baselines.js";
import { labelsOf } from "./labels.js";
import type { List, Lister, Scope } from "./lists.js";
import { type Metrics, Tally } from "./metrics.js";
import { Replay, type TaskResults } from "./replay.js";
import { type ScopeChoice, scopesOf } from "./scopes.js";
import { modelId, serveOnSplit } from "./served-model.js";
import {
  type Protocol,
  type Split,
  type SplitName,
  splitEvents,
  withRatingsFrom,
} from "./split.js";

export interface EvaluationTask extends ScopeChoice {
  models: (ModelTask & { name: string })[];
  /** Models that are measured as they are, on the events since their training. Only for the replay. */
  storedModels?: string[];
  /** Each model is trained once with each. Without them, once with its own. */
  seeds?: number[];
  /** By name. Only a model that generates codes can be `unconstrained`. */
  decodings?: Record<string, Decoding>;
  protocol: Protocol;
  split: SplitName;
  /** Each model is also measured with each of these left out, by its first decoding. */
  without?: SourceGroup[];
  diversityBy?: string;
  /** Events with a lower rating are left out altogether. */
  minRating?: number;
  /** EASE is measured once with each. */
  easeRidge?: number[];
}

export interface Report extends Pick<EvaluationTask, "protocol" | "split"> {
  diversityBy: string;
  /** One for each model and seed. */
  trainings: (TrainedModel & { name: string; kind: string; seconds: number })[];
  /** For the replay, which has no scopes. */
  tasks?: TaskResults[];
  scopes: {
    within?: string;
    slice?: string;
    items: number;
    cases: number;
    results: ({ name: string } & Metrics)[];
  }[];
}

const usualDecodings: Record<string, Decoding> = {
  beam: { strategy: "BEAM" },
  "beam, no rescoring": { strategy: "BEAM", rescore: false },
  exhaustive: { strategy: "EXHAUSTIVE" },
  unconstrained: "unconstrained",
};
const casesAtOnce = 256;

export async function evaluate(
  db: Database,
  task: EvaluationTask,
  monitor: TrainingOptions = {},
): Promise<Report> {
  checkWithout(task);
  for (const { settings } of task.models) await refuseBorrowedEvents(db, settings);
  if (task.models.length > 0) await checkRoomToTrain(db);
  const data = await readTrainingData(db);
  if (task.minRating !== undefined)
    data.histories = withRatingsFrom(data.histories, task.minRating);
  if (task.protocol === "replay") return evaluateByReplay(db, task, data, monitor);
  const split = splitEvents(data.histories, task.protocol, task.split);
  const scopes = await scopesOf(db, data, split, task);
  const { name: diversityBy, labels } = labelsOf(data.contents, task.diversityBy);
  const tallies = scopes.map(() => new Map<string, Tally>());
  const measure = async (name: string, lister: Lister): Promise<void> => {
    for (const [at, scope] of scopes.entries()) {
      const tally = tallies[at].get(name) ?? new Tally(data.histories, scope, labels);
      tallies[at].set(name, tally);
      tally.add(await listAll(name, lister, scope, monitor));
    }
  };

  const trainings = await serveEach(
    db,
    task,
    data,
    split,
    monitor,
    async (shop, { name, kind, settings }) => {
      const asker = new Asker(shop, data, split);
      const decodings = Object.entries(decodingsFor({ kind, settings }, task));
      for (const [at, [how, decoding]] of decodings.entries()) {
        const row = how ? `${name}: ${how}` : name;
        await measure(row, asker.listerFor(decoding));
        for (const source of (at === 0 && task.without) || [])
          await measure(`${row}, without ${source}`, asker.listerFor(decoding, source));
      }
    },
  );
  const fitting = (done: number, total: number): void => {
    monitor.signal?.throwIfAborted();
    monitor.report?.({ stage: "Fitting EASE", done, total });
  };
  for await (const baseline of baselinesOf(data, split.training, task.easeRidge, fitting))
    await measure(...baseline);

  return {
    protocol: task.protocol,
    split: task.split,
    diversityBy,
    trainings,
    scopes: scopes.map(({ within, slice, isEligible, cases }, at) => ({
      within,
      slice,
      items: isEligible.reduce((sum, one) => sum + one, 0),
      cases: cases.length,
      results: Array.from(tallies[at], ([name, tally]) => ({ name, ...tally.metrics() })),
    })),
  };
}

/** Otherwise every source would seem to be worth nothing. */
function checkWithout({ without = [], decodings = {} }: EvaluationTask): void {
  const [first = {}] = Object.values(decodings);
  const asksSources =
    first !== "unconstrained" && first.rescore !== false && first.strategy !== "EXHAUSTIVE";
  if (without.length === 0 || asksSources) return;
  throw new InputError(
    'With the first --decoding, a list takes no candidates from sources, so --without has none to leave out. Put --decoding "strategy=BEAM" first.',
  );
}

async function refuseBorrowedEvents(
  db: Database,
  { tokenizerFrom, continueFrom = "none" }: ModelTask["settings"],
): Promise<void> {
  if (continueFrom !== "none")
    throw new InputError(
      'A stored model has learned from the events that are to be predicted, so an evaluation cannot continue one. Leave out "continueFrom".',
    );
  if (!tokenizerFrom || !(await readTokenizer(db, `${tokenizerFrom}`)).hasSeenEvents) return;
  throw new InputError(
    `The tokenizer of ${tokenizerFrom} has learned from events, which may be those that are to be predicted. Fit one on the items alone, with: espalier tokenizer FILE`,
  );
}

async function evaluateByReplay(
  db: Database,
  task: EvaluationTask,
  data: CatalogTrainingData,
  monitor: TrainingOptions,
): Promise<Report> {
  if (task.within?.length || task.slices?.length || task.decodings)
    throw new InputError(
      "A replay asks for the lists as a shop gets them, so it takes no --within, --slices or --decoding.",
    );
  const stored = await Promise.all((task.storedModels ?? []).map((id) => requireModel(db, id)));
  const isLearned = (event: number): boolean =>
    stored.some((model) => mayHaveLearned(model, data.histories, event));
  const replay = new Replay(
    data,
    task.split,
    task.sample,
    stored.length > 0 ? isLearned : undefined,
  );
  const trainings = await serveEach(db, task, data, replay, monitor, async (shop, { name }) => {
    await replay.askShop(name, shop, { modelId }, monitor);
    for (const without of task.without ?? [])
      await replay.askShop(`${name}, without ${without}`, shop, { modelId, without }, monitor);
  });
  const shop = await Shop.open(db);
  try {
    for (const { id } of stored) await replay.askShop(id, shop, { modelId: id }, monitor);
    await replay.askShop("live counts, no model", shop, {}, monitor);
  } finally {
    await shop.close();
  }
  await replay.askRules(monitor);
  return {
    protocol: task.protocol,
    split: task.split,
    diversityBy: "",
    trainings,
    tasks: replay.results(),
    scopes: [],
  };
}

function mayHaveLearned(model: Model, { numbers, seconds }: Histories, event: number): boolean {
  const last = trainingReportOf(model)?.lastEventNumber;
  return last === undefined
    ? 1000 * seconds[event] <= model.createdAt.getTime()
    : numbers[event] <= last;
}

/** Trains each model with each seed, and calls `measure` while it is served. */
async function serveEach(
  db: Database,
  { models, seeds }: EvaluationTask,
  data: CatalogTrainingData,
  split: Pick<Split, "training" | "newItems">,
  monitor: TrainingOptions,
  measure: (shop: Shop, model: EvaluationTask["models"][number]) => Promise<void>,
): Promise<Report["trainings"]> {
  const trainings: Report["trainings"] = [];
  for (const model of models) {
    const { name, kind, settings } = model;
    for (const seeded of seeds?.map((seed) => ({ ...settings, seed })) ?? [settings]) {
      const trained = await serveOnSplit(
        db,
        { kind, settings: seeded },
        data,
        split,
        monitor,
        (shop) => measure(shop, model),
      );
      trainings.push({ name, ...trained });
    }
  }
  return trainings;
}

function decodingsFor(
  { kind, settings }: ModelTask,
  { decodings: given, without }: EvaluationTask,
): Record<string, Decoding> {
  const { generates, parseSettings } = modelKind(kind);
  if (generates === "codes") return given ?? usualDecodings;
  const own = Object.entries(given ?? {}).filter(([, decoding]) => decoding !== "unconstrained");
  if (own.length > 0) return Object.fromEntries(own);
  const { ranker } = parseSettings(settings) as { ranker: boolean };
  // With AUTO, a small set is ranked whole, and no source is asked.
  const usual: Decoding = without?.length ? { strategy: "BEAM" } : {};
  return ranker && !given ? { "": usual, "no rescoring": { rescore: false } } : { "": usual };
}

async function listAll(
  stage: string,
  lister: Lister,
  scope: Scope,
  { report, signal }: TrainingOptions,
): Promise<List[]> {
  const { cases } = scope;
  const lists: List[] = [];
  while (lists.length < cases.length) {
    signal?.throwIfAborted();
    lists.push(...(await lister(cases.slice(lists.length, lists.length + casesAtOnce), scope)));
    report?.({ stage, done: lists.length, total: cases.length });
    // A baseline never waits for anything, so an interrupt could not get in.
    await setImmediate();
  }
  return lists;
}
