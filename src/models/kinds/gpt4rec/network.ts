// GPT-2, written once for training and for writing. With no base model, positions count within a
// title, attention fades with the titles in between, and the blocks use the cheaper ReLU.

import type { Value } from "../../../tensor/graph.js";
import { attention, gelu, linear, norm } from "../../../tensor/layers.js";
import {
  add,
  cast,
  concat,
  gather,
  log,
  matmul,
  max,
  mul,
  relu,
  reshape,
  sub,
  transpose,
  unsqueeze,
} from "../../../tensor/ops.js";
import type { Weights } from "../../../tensor/weights.js";
import type { NetworkSettings } from "./settings.js";

/** All are [lane, token], but for the mask. */
export interface Sequence {
  tokens: Value;
  positions: Value;
  /** Which title of its prompt each token belongs to. */
  titles: Value;
  /** The same for all that is attended to: the cache's tokens, then these. */
  keyTitles: Value;
  mask: Value; // [lane, 1, token, key]
}

/** Both are [lane, token, width]. */
export interface LayerCache {
  keys: Value;
  values: Value;
}

export class Network {
  constructor(
    private readonly weights: Weights,
    private readonly settings: NetworkSettings,
    private readonly dropout: (x: Value) => Value = (x: Value): Value => x,
  ) {}

  /** `added` is what these tokens add to the cache `past`. */
  read(sequence: Sequence, past: LayerCache[] = []): { states: Value; added: LayerCache[] } {
    const { weights, settings, dropout } = this;
    const { base, width, heads, layers, titleLength } = settings;
    const places = weights.get("positions", [titleLength + 1, width], { deviation: 0.02 });
    let x = dropout(
      add(gather(this.tokenVectors(), sequence.tokens), gather(places, sequence.positions)),
    );
    const added: LayerCache[] = [];
    for (let layer = 0; layer < layers; layer++) {
      const dense = (name: string, input: Value, size = width, gain?: number): Value =>
        linear(weights, `layer${layer}.${name}`, input, size, gain);
      const context = norm(weights, `layer${layer}.attentionNorm`, x);
      added.push({ keys: dense("key", context), values: dense("value", context) });
      const [keys, values] = (["keys", "values"] as const).map((part) =>
        past[layer] ? concat([past[layer][part], added[layer][part]], 1) : added[layer][part],
      );
      const bias = base ? sequence.mask : this.fading(layer, sequence);
      x = add(
        x,
        dropout(dense("mix", attention(dense("query", context), keys, values, bias, heads))),
      );
      const inner = dense("up", norm(weights, `layer${layer}.feedNorm`, x), 4 * width);
      x = add(x, dropout(dense("down", base ? gelu(inner) : relu(inner), width, 0.1)));
    }
    return { states: norm(weights, "stateNorm", x), added };
  }

  /** [place, token], after the int32 `places` of the lanes put end to end. Takes `priors`. */
  logits(states: Value, places: Value): Value {
    const asked = gather(reshape(states, [-1, this.settings.width]), places);
    const logits = matmul(asked, transpose(this.tokenVectors()));
    if (!this.settings.knownTitles) return logits;
    return add(logits, states.graph.input("priors", "float32", logits.shape));
  }

  private tokenVectors(): Value {
    const { settings } = this;
    return this.weights.get("tokens", [tokenCount(settings), settings.width], { deviation: 0.04 });
  }

  private fading(layer: number, { titles, keyTitles, mask }: Sequence): Value {
    const { heads } = this.settings;
    const [own, other] = [titles, keyTitles].map((all) => unsqueeze(cast(all, "float32"), 1));
    const distances = log(add(max(sub(unsqueeze(own, 3), unsqueeze(other, 2)), 0), 1));
    const slopes = this.weights.get(`layer${layer}.slopes`, [heads], { fill: 1 });
    return sub(mask, mul(reshape(slopes, [heads, 1, 1]), distances));
  }
}

export function tokenCount({ base, vocabularySize }: NetworkSettings): number {
  return base ? vocabularySize : vocabularySize + 1;
}
