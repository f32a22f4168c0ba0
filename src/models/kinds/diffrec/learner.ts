// DiffRec while it learns: each step corrupts a batch of histories, and restores them.

import { createAdamW, type Optimizer } from "../../../tensor/adamw.js";
import { Graph, type Tensor, type Value } from "../../../tensor/graph.js";
import { mean } from "../../../tensor/layers.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { add, div, exp, logSoftmax, mul, reduceSum, sub } from "../../../tensor/ops.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout, RandomInputs } from "../../../tensor/random-inputs.js";
import { floatsOf, type SessionOptions } from "../../../tensor/session.js";
import { type StoredWeights, TrainableWeights, type Weights } from "../../../tensor/weights.js";
import type { Histories } from "../../histories.js";
import type { Learner, Step } from "../../learning.js";
import { rowsByItem } from "../../model-file.js";
import { historyMatrix } from "./columns.js";
import { Compressor } from "./compressor.js";
import { Denoiser } from "./denoiser.js";
import type { DiffRecModel } from "./model.js";
import { Schedule } from "./schedule.js";
import { StepSampler } from "./step-sampler.js";

/** The KL term reaches its full weight after this many steps. */
const annealingSteps = 500;

type Unlearned = Omit<DiffRecModel, "weights">;

interface Stepper {
  dropout: Dropout;
  noises: RandomInputs;
  optimizer: Optimizer;
}

async function createStepper(
  model: Unlearned,
  random: Random,
  sessionOptions: SessionOptions,
  earlier?: StoredWeights,
): Promise<Stepper> {
  const { settings } = model;
  const graph = new Graph();
  const weights = new TrainableWeights(graph, random, earlier);
  const dropout = new Dropout(settings.dropout, random);
  const noises = new RandomInputs("noise", random, () => random.normal());
  const { loss, stepLosses } = batchLoss(graph, weights, model, dropout, noises);
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    watch: { stepLosses },
  });
  return { dropout, noises, optimizer };
}

export async function createLearner(
  model: Unlearned,
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner> {
  const { settings, columns } = model;
  const { batchSize } = settings;
  let stepper = await createStepper(model, random, sessionOptions);
  const [schedule, sampler] = [new Schedule(settings), new StepSampler(settings.steps)];
  const columnOf = rowsByItem(columns.rows);
  let stepsDone = 0;

  async function run(batch: Int32Array[], rate: number): Promise<number> {
    const { optimizer, dropout, noises } = stepper;
    const drawn = sampler.draw(batchSize, random);
    const forEach = (of: (one: (typeof drawn)[number]) => number): Tensor => ({
      data: Float32Array.from(drawn, of),
      shape: [batchSize, 1],
    });
    const klWeight = settings.klWeight * Math.min(1, ++stepsDone / annealingSteps);
    const feeds = {
      histories: historyMatrix(batch, (row) => columnOf[row], columns.rows.length, settings),
      steps: { data: Int32Array.from(drawn, ({ step }) => step), shape: [batchSize] },
      signalShares: forEach(({ step }) => schedule.corruption(step).signal),
      noiseShares: forEach(({ step }) => schedule.corruption(step).noise),
      lossWeights: forEach(({ step }) => schedule.lossWeight(step)),
      chances: forEach(({ probability }) => probability * settings.steps),
      klWeight: { data: Float32Array.of(klWeight), shape: [] },
    };
    const result = await optimizer.step({ ...feeds, ...dropout.feeds(), ...noises.feeds() }, rate);
    if (settings.stepSampling === "importance") {
      const losses = floatsOf(optimizer.watched("stepLosses"));
      for (const [at, { step }] of drawn.entries()) sampler.note(step, losses[at]);
    }
    return result;
  }

  async function current(): Promise<StoredWeights> {
    return structuredClone(await stepper.optimizer.current());
  }

  return {
    *epoch({ offsets, items }: Histories): Generator<Step> {
      const users = random
        .sample(offsets.length - 1)
        .filter((user) => offsets[user + 1] > offsets[user]);
      for (let first = 0; first < users.length; first += batchSize) {
        // The last batch is filled from the start.
        const batch = Array.from(indicesBelow(batchSize), (at) => {
          const user = users[(first + at) % users.length];
          return items.subarray(offsets[user], offsets[user + 1]);
        });
        yield { size: Math.min(batchSize, users.length - first), run: (rate) => run(batch, rate) };
      }
    },
    epochSize: countUsers,
    current,
    async remember(): Promise<() => Promise<void>> {
      const kept = await current();
      return async () => {
        const fresh = await createStepper(model, random, sessionOptions, kept);
        await stepper.optimizer.release();
        stepper = fresh;
      };
    },
    release: (): Promise<void> => stepper.optimizer.release(),
  };
}

/** Counts the users who have at least one event. */
export function countUsers({ offsets }: Histories): number {
  return offsets.subarray(1).filter((end, user) => end > offsets[user]).length;
}

/** `stepLosses` [user, 1] is each user's error at the drawn step, which `StepSampler` needs. */
function batchLoss(
  graph: Graph,
  weights: Weights,
  { settings, columns }: Unlearned,
  dropout: Dropout,
  noises: RandomInputs,
): { loss: Value; stepLosses: Value } {
  const { batchSize, predicts } = settings;
  const histories = graph.input("histories", "float32", [batchSize, columns.rows.length]);
  const perUser = (name: string): Value => graph.input(name, "float32", [batchSize, 1]);
  const [signalShares, noiseShares] = [perUser("signalShares"), perUser("noiseShares")];
  const [lossWeights, chances] = [perUser("lossWeights"), perUser("chances")];
  const diffuse = (
    clean: Value,
    hide: (x: Value) => Value,
  ): Record<"restored" | "stepLosses", Value> => {
    const noise = noises.like(clean);
    const noisy = add(mul(clean, signalShares), mul(noise, noiseShares));
    const denoiser = new Denoiser(weights, settings, Number(clean.shape[1]));
    const output = denoiser.predict(hide(noisy), graph.input("steps", "int32", [batchSize]));
    const error = sub(output, predicts === "x0" ? clean : noise);
    return {
      restored:
        predicts === "x0" ? output : div(sub(noisy, mul(output, noiseShares)), signalShares),
      stepLosses: mul(mean(mul(error, error), 1), lossWeights),
    };
  };
  const meanOf = (losses: Value): Value => reduceSum(reduceSum(div(losses, batchSize), 1), 0);

  if (!settings.latent) {
    const { stepLosses } = diffuse(histories, (x) => dropout.apply(x));
    return { stepLosses, loss: meanOf(div(stepLosses, chances)) };
  }
  const compressor = new Compressor(weights, columns.clusterSizes, settings);
  const { means, logVariances } = compressor.encode(histories, (x) => dropout.apply(x));
  const latents = add(means, mul(noises.like(means), exp(mul(logVariances, 0.5))));
  const { restored, stepLosses } = diffuse(latents, (x) => x);
  const likelihoods = reduceSum(mul(logSoftmax(compressor.decode(restored)), histories), 1, true);
  const spreads = sub(add(mul(means, means), exp(logVariances)), add(logVariances, 1));
  const divergences = mul(
    reduceSum(spreads, 1, true),
    mul(graph.input("klWeight", "float32", []), 0.5),
  );
  const diffusion = mul(div(stepLosses, chances), settings.diffusionWeight);
  return { stepLosses, loss: meanOf(add(sub(divergences, likelihoods), diffusion)) };
}
