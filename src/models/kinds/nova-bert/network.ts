// NOVA-BERT's network: a bidirectional transformer whose side information steers the attention and
// stays out of what is attended to.

import type { Value } from "../../../tensor/graph.js";
import { attention, linear, norm, sigmoid, unitLength } from "../../../tensor/layers.js";
import {
  add,
  cast,
  concat,
  div,
  gather,
  less,
  matmul,
  max,
  mul,
  reduceSum,
  sub,
  unsqueeze,
} from "../../../tensor/ops.js";
import type { Weights } from "../../../tensor/weights.js";
import { sameSequenceMask, TransformerBlock } from "../../transformer.js";
import type { Features } from "./features.js";
import type { ResolvedSettings } from "./settings.js";
import type { TokenInputs } from "./tokens.js";

export class Network {
  constructor(
    private readonly weights: Weights,
    private readonly settings: ResolvedSettings,
    private readonly features: Features,
    private readonly dropout: (x: Value) => Value = (x: Value): Value => x,
  ) {}

  /** From item vectors to queries, both [lane, position, width]. Their dot product is a score. */
  encode(items: Value, tokens: TokenInputs): Value {
    const { weights, settings, dropout } = this;
    // Every model of format 2 has a head start, and does not say so.
    const { width, heads, layers, side, temperature, headStart = true } = settings;
    const { isMasked, windows } = tokens;
    const hidden = weights.get("mask", [width], { deviation: 1 });
    let x = add(mul(items, mul(sub(1, isMasked), Math.sqrt(width))), mul(isMasked, hidden));
    const positions = this.embedding("age", settings.historyLength, tokens.ages);
    const sides = side === "none" ? [] : [positions, ...this.sideInformation(tokens)];
    if (side === "none") x = add(x, positions);
    if (side === "invasive") x = this.fuse("input", x, sides);
    x = dropout(x);

    const mask = sameSequenceMask(windows);
    const ages = unsqueeze(cast(tokens.ages, "float32"), 1);
    const gaps = sub(unsqueeze(ages, 3), unsqueeze(ages, 2));
    const distances = max(gaps, mul(gaps, -1)); // [lane, 1, position, position]
    for (let layer = 0; layer < layers; layer++) {
      const block = new TransformerBlock(weights, layer, { width, heads, dropout });
      // Not the block's ordinary attention: side information may enter the queries and keys alone.
      x = block.forward(x, (pure) => {
        const fused = side === "non-invasive" ? this.fuse(`layer${layer}`, pure, sides) : pure;
        const [queries, keys] = [block.linear("query", fused), block.linear("key", fused)];
        if (!headStart)
          return block.linear(
            "mix",
            attention(queries, keys, block.linear("value", pure), mask, heads),
          );
        // Attention starts as a mean of the nearest items, which saves most passes of the training.
        const bias = block.fadeWithDistance(mask, distances);
        const mixed = attention(queries, keys, add(pure, block.linear("value", pure)), bias, heads);
        return add(mixed, block.linear("mix", mixed));
      });
    }
    return mul(unitLength(norm(weights, "stateNorm", x)), 1 / temperature);
  }

  /** What queries are scored against: `learned` [item, width] plus attributes [item, slot]. */
  targets(learned: Value, attributes: Value[]): Value {
    const { side, scoresAttributes, width } = this.settings;
    const isPlain = side === "none" || !scoresAttributes;
    const parts = isPlain ? [] : this.attributeVectors("target", attributes, 0.1 * width ** -0.5);
    return unitLength(parts.reduce((sum, part) => add(sum, part), learned));
  }

  /** For each attribute, the mean over its slots, which are the last axis. */
  private attributeVectors(name: string, attributes: Value[], deviation: number): Value[] {
    return this.features.attributes.map(({ values }, at) => {
      const isThere = unsqueeze(cast(less(0, attributes[at]), "float32"), -1);
      const all = this.embedding(`${name}${at}`, values.length, attributes[at], deviation);
      return div(reduceSum(mul(all, isThere), -2), max(reduceSum(isThere, -2), 1));
    });
  }

  private sideInformation({ attributes, types, ratings }: TokenInputs): Value[] {
    const { features } = this;
    const sides = this.attributeVectors("attribute", attributes, 0.5);
    if (features.types.length > 0) sides.push(this.embedding("type", features.types.length, types));
    if (features.ratings.length > 0)
      sides.push(this.embedding("rating", features.ratings.length, ratings));
    return sides;
  }

  private embedding(name: string, largest: number, codes: Value, deviation = 0.5): Value {
    return gather(
      this.weights.get(`${name}.table`, [largest + 1, this.settings.width], { deviation }),
      codes,
    );
  }

  private fuse(name: string, item: Value, sides: Value[]): Value {
    const { width, fusion } = this.settings;
    let parts = [item, ...sides];
    if (fusion === "concat")
      return linear(this.weights, `${name}.fusion`, concat(parts, 2), width, 1);
    if (fusion === "gating") {
      const gate = this.weights.get(`${name}.gate`, [width, 1], { fill: 0 });
      parts = parts.map((part) => mul(part, sigmoid(matmul(part, gate))));
    }
    return parts.reduce((sum, part) => add(sum, part));
  }
}
