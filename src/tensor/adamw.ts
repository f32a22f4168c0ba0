// AdamW. The gradients and the update are nodes of one graph, so a step is one run.

import { gradients } from "./gradients.js";
import type { Tensor, Value } from "./graph.js";
import { matrixOf, putRows, takeRows } from "./matrix.js";
import { add, div, mul, sqrt, sub } from "./ops.js";
import { compile, floatsOf, type SessionOptions } from "./session.js";
import type { StoredWeights, TrainableWeights } from "./weights.js";

const BETA1 = 0.9;
const BETA2 = 0.98;
const EPSILON = 1e-8;

export interface AdamWOptions {
  /** Applies to matrices and tables, not to biases and scales. */
  weightDecay: number;
  /** Multiplies the rate for tables of item vectors, whose rows move only when a step uses them. */
  tableRateFactor?: number;
  /** More values for each step to compute. */
  watch?: Record<string, Value>;
}

export interface Optimizer {
  /** Updates the weights, in tables only the distinct `touched` rows. Returns the loss before. */
  step(feeds: Record<string, Tensor>, rate: number, touched?: Int32Array): Promise<number>;
  /** One of the values named in the option `watch`, as the last step computed it. */
  watched(name: string): Tensor;
  /** Returns the weights other than tables. On a GPU they stay there until this, or `release`. */
  current(): Promise<StoredWeights>;
  release(): Promise<void>;
}

/** A weight or one of its moments: an input of the graph, and an output of the same name. */
interface Slot {
  name: string;
  tensor: Tensor<Float32Array>;
  isTable: boolean;
  next: Value;
}

/** Minimizes the scalar `loss`. */
export async function createAdamW(
  loss: Value,
  weights: TrainableWeights,
  options: AdamWOptions & SessionOptions,
): Promise<Optimizer> {
  const slots = updateSlots(loss, weights, options);
  const outputs = Object.fromEntries(slots.map(({ name, next }) => [name, next]));
  const tables = slots.filter(({ isTable }) => isTable);
  const carried = Object.fromEntries(
    slots.filter(({ isTable }) => !isTable).map(({ name, tensor }) => [name, tensor]),
  );
  const session = await compile({ ...outputs, ...options.watch, loss }, { ...options, carried });
  let steps = 0;
  let results: Record<string, Tensor> = {};
  return {
    async step(feeds, rate, touched = new Int32Array()): Promise<number> {
      const inputs = { ...feeds, ...scheduleFeeds(rate, ++steps) };
      for (const { name, tensor } of tables) inputs[name] = takeRows(tensor, touched);
      results = await session.run(inputs);
      for (const { name, tensor } of tables) putRows(tensor, touched, matrixOf(results[name]));
      return floatsOf(results.loss)[0];
    },
    watched: (name: string): Tensor => results[name],
    current: (): Promise<StoredWeights> => session.sync().then(() => weights.stored()),
    release: (): Promise<void> => session.sync().finally(() => session.release()),
  };
}

/** The share of the full rate as `progress` goes from 0 to 1: a short rise, then half a cosine. */
export function cosineSchedule(progress: number): number {
  return (Math.min(1, progress / 0.03) * (1 + Math.cos(Math.PI * progress))) / 2;
}

/** Both bias corrections are folded into scalars, which saves two passes over every weight. */
function scheduleFeeds(rate: number, step: number): Record<string, Tensor> {
  const scalar = (number: number): Tensor => ({ data: Float32Array.of(number), shape: [] });
  const correction = Math.sqrt(1 - BETA2 ** step);
  return {
    "adamw.rate": scalar(rate),
    "adamw.stepSize": scalar((rate * correction) / (1 - BETA1 ** step)),
    "adamw.epsilon": scalar(EPSILON * correction),
  };
}

function updateSlots(loss: Value, weights: TrainableWeights, options: AdamWOptions): Slot[] {
  const { graph } = loss;
  const { weightDecay, tableRateFactor = 1 } = options;
  const [rate, stepSize, epsilon] = ["rate", "stepSize", "epsilon"].map((name) =>
    graph.input(`adamw.${name}`, "float32", []),
  );
  const values = Array.from(weights.all.values(), ({ value }) => value);
  const slopes = gradients(loss, values);

  return [...weights.all].flatMap(([name, { value, tensor, isTable }], index) => {
    const moment = (suffix: string, beta: number, sample: Value): Slot => {
      const before = graph.input(name + suffix, "float32", value.shape);
      const zeros = { data: new Float32Array(tensor.data.length), shape: tensor.shape };
      const next = add(mul(before, beta), mul(sample, 1 - beta));
      return { name: name + suffix, tensor: zeros, isTable, next };
    };
    const mean = moment(":mean", BETA1, slopes[index]);
    const square = moment(":square", BETA2, mul(slopes[index], slopes[index]));
    const factor = isTable ? tableRateFactor : 1;
    const kept =
      value.shape.length > 1 ? mul(value, sub(1, mul(rate, factor * weightDecay))) : value;
    const move = mul(div(mean.next, add(sqrt(square.next), epsilon)), mul(stepSize, factor));
    return [{ name, tensor, isTable, next: sub(kept, move) }, mean, square];
  });
}
