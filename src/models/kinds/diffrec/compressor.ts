// L-DiffRec's variational autoencoders: one for each cluster of items, with their latents joined.

import type { Value } from "../../../tensor/graph.js";
import { linear, unitLength } from "../../../tensor/layers.js";
import { add, concat, slice } from "../../../tensor/ops.js";
import type { Weights } from "../../../tensor/weights.js";

/** With a variance of 1 the noise would drown the means, which start small, for hundreds of steps. */
const START_LOG_VARIANCE = -4;

export class Compressor {
  /** The width of all clusters' latents, joined. */
  readonly width: number;
  // The same for every cluster, so that the model's size does not depend on how even they are.
  private readonly partWidth: number;

  constructor(
    private readonly weights: Weights,
    private readonly clusterSizes: number[],
    { latentWidth, clusters }: { latentWidth: number; clusters: number },
  ) {
    this.partWidth = Math.ceil(latentWidth / clusters);
    this.width = this.partWidth * clusterSizes.length;
  }

  /** Takes histories [user, column]. Both results are [user, width]. */
  encode(
    histories: Value,
    dropout = (x: Value): Value => x,
  ): { means: Value; logVariances: Value } {
    const scaled = dropout(unitLength(histories));
    let end = 0;
    const parts = this.clusterSizes.map((size) => {
      end += size;
      return slice(scaled, 1, end - size, end);
    });
    const [means, logVariances] = ["mean", "logVariance"].map((name) =>
      concat(
        parts.map((part, at) => linear(this.weights, `${name}${at}`, part, this.partWidth, 1)),
        1,
      ),
    );
    return { means, logVariances: add(logVariances, START_LOG_VARIANCE) };
  }

  /** Logits [user, column]. */
  decode(latents: Value): Value {
    const { weights, partWidth } = this;
    const parts = this.clusterSizes.map((size, at) => {
      const own = slice(latents, 1, at * partWidth, (at + 1) * partWidth);
      return linear(weights, `decoder${at}`, own, size, 0.2);
    });
    return concat(parts, 1);
  }
}
