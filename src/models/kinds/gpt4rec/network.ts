// GPT-2, written once for training and for writing. With no base model, positions count within a
// title, attention fades with the titles in between, and the blocks use the cheaper ReLU.

import type { Value } from "../../../tensor/graph.js";
import { gelu, norm } from "../../../tensor/layers.js";
import {
  add,
  cast,
  concat,
  gather,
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
import { type KeysAndValues, TransformerBlock } from "../../transformer.js";
import type { NetworkSettings } from "./settings.js";

/** All are [lane, token], but for the mask. */
export interface Sequence {
  tokens: Value;
  positions: Value;
  /** Which title of its prompt each token belongs to. */
  titles: Value;
  /** Like `titles`, for every token that can be attended to: the cached ones, then these. */
  keyTitles: Value;
  mask: Value; // [lane, 1, token, key]
}

const pretrainedShare = 0.3;

export class Network {
  constructor(
    private readonly weights: Weights,
    private readonly settings: NetworkSettings,
    private readonly dropout: (x: Value) => Value = (x: Value): Value => x,
    private readonly multiply = matmul,
  ) {}

  /** `past` has each layer's keys and values for earlier tokens, and `added` has those of these. */
  read(sequence: Sequence, past: KeysAndValues[] = []): { states: Value; added: KeysAndValues[] } {
    const { weights, settings, dropout, multiply } = this;
    const { base, width, heads, layers, titleLength } = settings;
    const places = weights.get("positions", [titleLength + 1, width], { deviation: 0.02 });
    let x = dropout(
      add(gather(this.tokenVectors(), sequence.tokens), gather(places, sequence.positions)),
    );
    const added: KeysAndValues[] = [];
    const mlp = { width: 4 * width, activation: base ? gelu : relu, gain: 0.1 };
    const distances = titlesBetween(sequence);
    for (let layer = 0; layer < layers; layer++) {
      const block = new TransformerBlock(weights, layer, { width, heads, dropout, mlp, multiply });
      x = block.forward(x, (normed) => {
        added.push(block.keysAndValues(normed));
        const bias = base ? sequence.mask : block.fadeWithDistance(sequence.mask, distances);
        return block.attend(normed, appended(past[layer], added[layer]), bias);
      });
    }
    return { states: norm(weights, "stateNorm", x), added };
  }

  /**
   * Next-token logits [place, token] at `places`, counted across lanes. With known titles it adds the
   * input `priors`, and unless `isWhole` scores only the tokens of the input `choices`.
   */
  logits(states: Value, places: Value, isWhole = false): Value {
    const { graph } = states;
    const { width, knownTitles } = this.settings;
    let asked = gather(reshape(states, [-1, width]), places);
    // Added in full to the titles' counts, a pretrained model's logits would count a common word twice.
    if (this.settings.prompt && knownTitles) asked = mul(asked, pretrainedShare);
    const vectors =
      knownTitles && !isWhole
        ? gather(this.tokenVectors(), graph.input("choices", "int32", ["choice"]))
        : this.tokenVectors();
    const logits = matmul(asked, transpose(vectors));
    return knownTitles ? add(logits, graph.input("priors", "float32", logits.shape)) : logits;
  }

  private tokenVectors(): Value {
    const { settings } = this;
    return this.weights.get("tokens", [tokenCount(settings), settings.width], { deviation: 0.04 });
  }
}

/** [lane, 1, token, key]: how many titles back each key lies. */
function titlesBetween({ titles, keyTitles }: Sequence): Value {
  const [own, other] = [titles, keyTitles].map((all) => unsqueeze(cast(all, "float32"), 1));
  return max(sub(unsqueeze(own, 3), unsqueeze(other, 2)), 0);
}

function appended(past: KeysAndValues | undefined, added: KeysAndValues): KeysAndValues {
  if (!past) return added;
  return {
    keys: concat([past.keys, added.keys], 1),
    values: concat([past.values, added.values], 1),
  };
}

export function tokenCount({ base, vocabularySize }: NetworkSettings): number {
  return base ? vocabularySize : vocabularySize + 1;
}
