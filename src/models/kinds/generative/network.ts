// The network, written once for training and for serving: item vectors, a causal transformer over
// a history, and a small MLP for each level of codes.

import { once } from "es-toolkit/function";
import { codeCountAt } from "../../../engine/sort.js";
import type { Graph, Value } from "../../../tensor/graph.js";
import { linear, MASKED, norm, unitLength } from "../../../tensor/layers.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import {
  add,
  cast,
  concat,
  equal,
  gather,
  log,
  logSoftmax,
  matmul,
  max,
  min,
  mul,
  relu,
  reshape,
  sub,
  transpose,
  unsqueeze,
} from "../../../tensor/ops.js";
import { fixedWeights, type Weights } from "../../../tensor/weights.js";
import { TransformerBlock } from "../../transformer.js";
import { type CodePrior, codePrior } from "./code-prior.js";
import type { FirstStage, TrainedNetwork } from "./model.js";
import type { ResolvedSettings } from "./settings.js";

export interface ServingNetwork {
  /**
   * The state ["batch", width] after each history. `items` is ["batch", historyLength, width],
   * oldest first and padded with any finite rows; `lengths` is int32 ["batch"].
   */
  encode(items: Value, lengths: Value, features?: Value): Value;
  /** The state for what else goes with a cart. Where `sizes` ["batch", 1] is 0, it stays as it is. */
  withCart(state: Value, lengths: Value, cart: Value, sizes: Value): Value;
  /** ["batch", beam, codebookSize], given one int32 ["batch", beam] for each earlier level. */
  codeLogProbs(state: Value, prefix: Value[]): Value;
  /** Its dot product with an item's vector is their similarity. */
  query(state: Value): Value;
  /** ["batch", n], for item vectors ["batch", n, width]. */
  similarity(state: Value, candidates: Value): Value;
}

/** A network that has no decoder yet can do all but `codeLogProbs`. */
export function servingNetwork(graph: Graph, model: TrainedNetwork): ServingNetwork {
  const { width, historyLength } = model.settings;
  const network = new Network(fixedWeights(graph, model.weights), model.settings);
  const prior = once(() =>
    codePrior(graph, (model as FirstStage).codes, model.eventCounts, model.settings),
  );
  return {
    encode(items: Value, lengths: Value, features?: Value): Value {
      const positions = graph.range(historyLength);
      const last = cast(equal(reshape(sub(lengths, 1), [0, 1, 1]), positions), "float32");
      return reshape(network.states(items, { only: last, features }), [0, width]);
    },
    withCart(state: Value, lengths: Value, cart: Value, sizes: Value): Value {
      const hasHistory = min(reshape(cast(lengths, "float32"), [0, 1]), 1);
      const joined = network.cartState(mul(state, hasHistory), cart, max(sizes, 1));
      return add(state, mul(sub(joined, state), min(sizes, 1)));
    },
    codeLogProbs: (state: Value, prefix: Value[]): Value =>
      logSoftmax(network.codeLogits(unsqueeze(state, 1), prefix, prior())),
    query: (state: Value): Value => network.query(state),
    similarity: (state: Value, candidates: Value): Value =>
      reshape(matmul(candidates, unsqueeze(network.query(state), 2)), candidates.shape.slice(0, 2)),
  };
}

interface StateOptions {
  /** [batch, 1, position, position], added to the attention scores. */
  mask?: Value;
  /** One-hot [batch, 1, position]: the last layer works out this position alone. */
  only?: Value;
  /** [batch, position, feature]: what is known of each step beside its items. */
  features?: Value;
}

export function codeVectorsName(level: number): string {
  return `level${level}.vectors`;
}

export class Network {
  constructor(
    private readonly weights: Weights,
    private readonly settings: ResolvedSettings,
    private readonly dropout: (x: Value) => Value = (x: Value): Value => x,
  ) {}

  /** Joins content vectors [item, content] and the part that events taught [item, width]. */
  itemVectors(content: Value, learned: Value): Value {
    const { weights, settings } = this;
    const { width } = settings;
    const deviation = width ** -0.5;
    const projection = weights.get("content", [Number(content.shape[1]), width], { deviation });
    // Gives a direction to an item with no words and no events.
    const origin = weights.get("origin", [width], { deviation: 0.2 * deviation });
    return unitLength(add(add(matmul(unitLength(content), projection), origin), learned));
  }

  /** The state after each position of step vectors [batch, position, width]. */
  states(items: Value, { mask, only, features }: StateOptions): Value {
    const { weights, settings, dropout } = this;
    const { width, heads, layers } = settings;
    let x = dropout(mul(items, Math.sqrt(width)));
    if (features) {
      const shape = [Number(features.shape[2]), width];
      x = add(x, matmul(features, weights.get("stepFeatures", shape, { fill: 0 })));
    }
    for (let layer = 0; layer < layers; layer++) {
      const block = new TransformerBlock(weights, layer, { width, heads, dropout });
      const picked = layer === layers - 1 ? only : undefined;
      const narrow = (all: Value): Value => (picked ? matmul(picked, all) : all);
      const attend = (normed: Value): Value => {
        let bias = this.recencyBias(layer);
        if (mask) bias = add(bias, mask);
        if (picked) bias = matmul(unsqueeze(picked, 1), bias);
        return block.attend(narrow(normed), block.keysAndValues(normed), bias);
      };
      x = block.forward(x, attend, narrow(x));
    }
    return norm(weights, "stateNorm", x);
  }

  /** Joins the state of a history, or zeros for none, with a cart's vector. All are [cart, ...]. */
  cartState(state: Value, cart: Value, sizes: Value): Value {
    const { weights, settings, dropout } = this;
    const { width } = settings;
    const lines = dropout(mul(cart, Math.sqrt(width)));
    const inputs = concat([state, lines, log(sizes)], 1);
    const hidden = dropout(relu(linear(weights, "cart.up", inputs, 2 * width, 1)));
    const mixed = add(linear(weights, "cart.down", hidden, width), mul(add(state, lines), 0.5));
    return norm(weights, "cartNorm", mixed);
  }

  /** Its dot product with an item's vector is that item's score. */
  query(state: Value): Value {
    return mul(unitLength(state), 1 / this.settings.temperature);
  }

  /** Logits of the code after `prefix`. The state is projected once; a beam adds table rows. */
  codeLogits(state: Value, prefix: readonly Value[], prior: CodePrior): Value {
    const { weights, settings } = this;
    const { codeWidth, width } = settings;
    const size = codeCountAt(settings, prefix.length);
    const name = `level${prefix.length}`;
    let hidden = linear(weights, `${name}.state`, state, codeWidth);
    for (const [level, codes] of prefix.entries()) {
      const table = weights.get(`${name}.code${level}`, [codeCountAt(settings, level), codeWidth], {
        deviation: 0.5,
      });
      hidden = add(hidden, gather(table, codes));
    }
    const correction = (): Value => linear(weights, `${name}.logits`, relu(hidden), size, 0.05);
    // A model of format 2 has no first size, and no vectors for its codes.
    if (settings.firstCodebookSize === undefined) return add(correction(), prior(prefix));
    const vectors = weights.get(codeVectorsName(prefix.length), [size, width], { fill: 0 });
    const query = this.query(state);
    if (prefix.length > 0)
      return add(add(correction(), prior(prefix)), matmul(query, transpose(vectors)));
    // The first level has many codes, so its MLP corrects the query, and one product scores them all.
    const corrected = add(query, linear(weights, `${name}.query`, relu(hidden), width, 0.05));
    return add(matmul(corrected, transpose(vectors)), prior(prefix));
  }

  /**
   * [head, query, key]: hides the future, and favors recent events by a learned amount. Since only
   * distances count, a history may start anywhere in a row.
   */
  private recencyBias(layer: number): Value {
    const { historyLength: length, heads } = this.settings;
    const table = this.weights.get(`layer${layer}.recency`, [length, heads], { fill: 0 });
    const ages = indicesBelow(length * length).map((at) => Math.floor(at / length) - (at % length));
    const prior = Float32Array.from(ages, (age) => (age < 0 ? MASKED : -Math.log1p(age)));
    const rows = ages.map((age) => Math.max(age, 0));
    const learned = transpose(
      gather(table, table.graph.constant(rows, [length, length])),
      [2, 0, 1],
    );
    return add(learned, table.graph.constant(prior, [length, length]));
  }
}
