// Turns histories into the inputs of a training step. Each position of a batch asks for the step
// after it. Where there are orders, it also asks for the rest of an order, given a part as the cart.

import { clamp } from "es-toolkit/math";
import { type Tensor, vectorOf } from "../../../tensor/graph.js";
import type { Random } from "../../../tensor/random.js";
import { endOfOrder, type Histories, weightOf } from "../../histories.js";
import { epochLanes, type Lanes } from "../../lanes.js";
import { TouchedRows } from "../../sampled-softmax.js";
import { featuresOf, type StepLayout } from "./steps.js";

/** Histories by step: step s has the events from starts[s] up to starts[s + 1]. */
export interface Steps {
  histories: Histories;
  /** User u's steps are those from offsets[u] up to offsets[u + 1]. */
  offsets: Int32Array; // [user + 1]
  starts: Int32Array; // [step + 1]
  /** 1 for a user's first step. */
  isFirst: Uint8Array; // [step + 1]
}

export interface BatchShape {
  lanes: number;
  length: number;
  negatives: number;
  /** How many of a step's items are drawn to stand for it, and to be predicted. */
  lines: number;
  targets: number;
  carts: number;
}

export const mostInCart = 8;

export function stepsIn(histories: Histories, { hasOrders }: StepLayout): Steps {
  const offsets = new Int32Array(histories.offsets.length);
  const starts: number[] = [];
  for (let user = 0; user + 1 < offsets.length; user++) {
    for (let event = histories.offsets[user]; event < histories.offsets[user + 1]; ) {
      starts.push(event);
      event = hasOrders ? endOfOrder(histories, event) : event + 1;
    }
    offsets[user + 1] = starts.length;
  }
  const isFirst = new Uint8Array(starts.length + 1);
  for (const offset of offsets) isFirst[offset] = 1;
  return {
    histories,
    offsets,
    isFirst,
    starts: Int32Array.from([...starts, histories.items.length]),
  };
}

/** Less the last `tail` of each user. */
export function stepCountOf({ offsets }: Steps, tail: number): number {
  return offsets
    .subarray(1)
    .reduce((sum, end, user) => sum + Math.max(0, end - offsets[user] - tail), 0);
}

export class Batches {
  readonly shape: BatchShape;
  /** A user's last order has no next one, but can still be asked about as a cart. */
  private readonly tail: number;

  constructor(
    all: Histories,
    private readonly layout: StepLayout,
    {
      batchSize,
      historyLength: length,
      negatives,
    }: Record<"batchSize" | "historyLength" | "negatives", number>,
  ) {
    this.shape = shapeFor(stepsIn(all, layout), layout, {
      lanes: Math.ceil(batchSize / length),
      length,
      negatives,
    });
    this.tail = layout.hasOrders ? 0 : 1;
  }

  epochSize(histories: Histories): number {
    return stepCountOf(stepsIn(histories, this.layout), this.tail);
  }

  /** `touched` has the rows of the items that the feeds name by their places. */
  *epoch(
    histories: Histories,
    itemCount: number,
    random: Random,
  ): Generator<{ feeds: Record<string, Tensor>; touched: Int32Array; size: number }> {
    const { layout, shape, tail } = this;
    const steps = stepsIn(histories, layout);
    for (const lanes of epochLanes(steps, { ...shape, tail }, random)) {
      const negatives = random.sample(itemCount, shape.negatives);
      yield { ...batchOf(steps, layout, shape, lanes, negatives, random), size: lanes.size };
    }
  }
}

function shapeFor(
  { starts }: Steps,
  layout: StepLayout,
  given: Pick<BatchShape, "lanes" | "length" | "negatives">,
): BatchShape {
  if (!layout.hasOrders) return { ...given, lines: 1, targets: 1, carts: 0 };
  const sizes = starts
    .subarray(1)
    .map((end, step) => end - starts[step])
    .filter((size) => size > 1)
    .sort();
  const large = sizes[Math.floor(0.75 * sizes.length)] ?? 2;
  const share = sizes.length / (starts.length - 1);
  const carts = Math.max(16, Math.ceil(2 * share * given.lanes * given.length));
  return { ...given, lines: Math.min(large, 24), targets: Math.min(large, 12), carts };
}

/** Sets of items, each padded to one length, by their places among the rows that a step touches. */
class Sets {
  readonly places: Int32Array; // [set, item]
  readonly weights: Float32Array; // [set, item]

  constructor(
    count: number,
    private readonly length: number,
    private readonly touched: TouchedRows,
  ) {
    this.places = new Int32Array(count * length);
    this.weights = new Float32Array(count * length);
  }

  /** The weights of a set add up to `weight`. */
  put(set: number, all: Int32Array, weight = 1): void {
    const count = Math.min(all.length, this.length);
    for (let at = 0; at < count; at++) {
      this.places[set * this.length + at] = this.touched.placeOf(all[at]);
      this.weights[set * this.length + at] = weight / count;
    }
  }

  feeds(name: string): Record<string, Tensor> {
    const shape = [this.places.length / this.length, this.length];
    return {
      [name]: { data: this.places, shape },
      [`${name}.weights`]: { data: this.weights, shape },
    };
  }
}

function batchOf(
  { histories, starts, isFirst }: Steps,
  layout: StepLayout,
  shape: BatchShape,
  { events: steps, windows }: Lanes,
  negatives: Int32Array,
  random: Random,
): { feeds: Record<string, Tensor>; touched: Int32Array } {
  const { items, types, typeNames, seconds } = histories;
  const touched = new TouchedRows(negatives);
  const questions = steps.length + shape.carts;
  const [inputs, targets] = [
    new Sets(steps.length, shape.lines, touched),
    new Sets(questions, shape.targets, touched),
  ];
  const carts = new Sets(shape.carts, mostInCart, touched);
  const [cartSizes, cartStates] = [
    new Float32Array(shape.carts).fill(1),
    new Int32Array(shape.carts),
  ];
  const hasHistory = new Float32Array(shape.carts);
  const features: number[] = [];
  const shuffled = (step: number): Int32Array => {
    const [from, size] = [starts[step], starts[step + 1] - starts[step]];
    return size === 1
      ? items.subarray(from, from + 1)
      : random.sample(size, 32).map((at) => items[from + at]);
  };
  const ask = (question: number, step: number, rows: Int32Array): void => {
    targets.put(question, rows, weightOf(histories, starts[step]));
  };
  let cartCount = 0;
  /** `position` is that of the step before, if the cart is to have a history. */
  const askWithCart = (step: number, position?: number): void => {
    if (cartCount === shape.carts || starts[step + 1] - starts[step] < 2) return;
    const rows = shuffled(step);
    const isAlone = position === undefined && random.chance(0.6);
    const size = isAlone ? 1 : 1 + random.below(clamp(rows.length >> 1, 1, mostInCart));
    carts.put(cartCount, rows.subarray(0, size));
    [cartSizes[cartCount], cartStates[cartCount], hasHistory[cartCount]] = [
      size,
      position ?? 0,
      Number(position !== undefined),
    ];
    ask(steps.length + cartCount++, step, rows.subarray(size));
  };

  for (const [position, step] of steps.entries()) {
    const event = starts[step];
    const gapSeconds = isFirst[step] ? 0 : seconds[event] - seconds[starts[step - 1]];
    features.push(
      ...featuresOf(layout, typeNames[types[event]], starts[step + 1] - event, gapSeconds),
    );
    inputs.put(position, shuffled(step));
    if (windows[position] === 0) continue;
    askWithCart(step);
    if (isFirst[step + 1]) continue;
    ask(position, step + 1, shuffled(step + 1));
    askWithCart(step + 1, position);
  }
  const feeds = {
    ...inputs.feeds("inputs"),
    ...targets.feeds("targets"),
    ...carts.feeds("carts"),
    features: {
      data: Float32Array.from(features),
      shape: [shape.lanes, shape.length, features.length / steps.length],
    },
    windows: { data: windows, shape: [shape.lanes, shape.length] },
    cartStates: vectorOf(cartStates),
    cartSizes: { data: cartSizes, shape: [shape.carts, 1] },
    hasHistory: { data: hasHistory, shape: [shape.carts, 1] },
  };
  return { feeds, touched: touched.all() };
}
