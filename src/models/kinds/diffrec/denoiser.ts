// The MLP that undoes the noise, and the whole reverse process over it.

import { Graph, type Value } from "../../../tensor/graph.js";
import { linear } from "../../../tensor/layers.js";
import { matrixOf } from "../../../tensor/matrix.js";
import { add, gather, matmul, mul, tanh, unsqueeze } from "../../../tensor/ops.js";
import { runOnce, type SessionOptions } from "../../../tensor/session.js";
import { fixedWeights, type StoredWeights, type Weights } from "../../../tensor/weights.js";
import { Schedule } from "./schedule.js";
import { hiddenWidths, type ResolvedSettings } from "./settings.js";

const STEP_WIDTH = 10;

export class Denoiser {
  private readonly widths: number[];

  /** `width` is the length of the vectors that get noise: histories, or their latents. */
  constructor(
    private readonly weights: Weights,
    private readonly settings: ResolvedSettings,
    private readonly width: number,
  ) {
    this.widths = hiddenWidths(settings);
  }

  /** Takes x_t [user, width], the vectors after t steps of noise, and each one's int32 t [user]. */
  predict(noisy: Value, steps: Value): Value {
    const shifts = gather(this.stepShifts(noisy.graph), steps);
    return this.leave(this.inner(add(this.enter(noisy), shifts)), 1);
  }

  /**
   * Undoes all T steps of noise. x_t is linear in the start and in the last layer's inputs, so the
   * loop tracks just its small `image` in the first layer. Only the two ends touch every item.
   */
  reverse(start: Value): Value {
    const { weights, settings, widths } = this;
    const { graph } = start;
    const schedule = new Schedule(settings);
    const shifts = this.stepShifts(graph);
    let image = this.enter(start);
    // x_t is kept × start + outputs × the last matrix + biased × its bias.
    let [kept, biased, outputs] = [1, 0, graph.scalar(0)];
    for (let step = settings.steps; step >= 1; step--) {
      const { keep, take } = schedule.reversal(step);
      const hidden = this.inner(add(image, gather(shifts, graph.scalar(step, "int32"))));
      image = add(mul(image, keep), mul(linear(weights, "fold", hidden, widths[0]), take));
      outputs = add(mul(outputs, keep), mul(hidden, take));
      [kept, biased] = [keep * kept, keep * biased + take];
    }
    const end = this.leave(outputs, biased);
    return kept === 0 ? end : add(end, mul(start, kept));
  }

  private enter(x: Value): Value {
    const shape = [this.width, this.widths[0]];
    return matmul(x, this.weights.get("in.matrix", shape, { deviation: xavier(shape) }));
  }

  private inner(sum: Value): Value {
    let x = tanh(sum);
    for (const [layer, width] of this.widths.slice(1).entries()) {
      x = tanh(linear(this.weights, `layer${layer}`, x, width, 1));
    }
    return x;
  }

  private leave(hidden: Value, biasShare: number): Value {
    const { weights, width, widths } = this;
    const shape = [widths[widths.length - 1], width];
    const matrix = weights.get("out.matrix", shape, { deviation: xavier(shape) });
    return add(
      matmul(hidden, matrix),
      mul(weights.get("out.bias", [width], { fill: 0 }), biasShare),
    );
  }

  /** [step from 0, first layer]: a sinusoidal embedding of each step, as the first layer takes it. */
  private stepShifts(graph: Graph): Value {
    const count = this.settings.steps + 1;
    const waves = new Float32Array(count * STEP_WIDTH).map((_, at) => {
      const frequency = 10_000 ** (-(2 * Math.floor((at % STEP_WIDTH) / 2)) / STEP_WIDTH);
      return (at % 2 === 0 ? Math.cos : Math.sin)(Math.floor(at / STEP_WIDTH) * frequency);
    });
    const embeddings = graph.constant(waves, [count, STEP_WIDTH]);
    return linear(this.weights, "step", embeddings, this.widths[0], 0.02);
  }
}

function xavier([inputs, outputs]: number[]): number {
  return Math.sqrt(2 / (inputs + outputs));
}

/** Adds the "fold": the last layer and the first multiplied into one small layer, for `reverse`. */
export async function withFold(
  stored: StoredWeights,
  options: SessionOptions,
): Promise<StoredWeights> {
  const weights = fixedWeights(new Graph(), stored);
  const [first, last, bias] = ["in.matrix", "out.matrix", "out.bias"].map((name) =>
    weights.get(name, stored[name].shape, { fill: 0 }),
  );
  const outputs = { matrix: matmul(last, first), bias: matmul(unsqueeze(bias, 0), first) };
  const folded = await runOnce(outputs, {}, options);
  return { ...stored, "fold.matrix": matrixOf(folded.matrix), "fold.bias": matrixOf(folded.bias) };
}
