// Reads more tokens after those whose keys and values are cached. All beams share one cache: each
// token is put at its end, and a mask lets it see just the prompt and its own forebears. So nothing
// is copied or reordered when beams move.

import { grown } from "../../../engine/grow.js";
import { Graph, type Tensor, type Value } from "../../../tensor/graph.js";
import { integerMatmul } from "../../../tensor/integer-matmul.js";
import { MASKED } from "../../../tensor/layers.js";
import { logSoftmax } from "../../../tensor/ops.js";
import { floatsOf } from "../../../tensor/session.js";
import { fixedWeights } from "../../../tensor/weights.js";
import type { LanguageModel } from "./model.js";
import { Network } from "./network.js";
import type { PromptToken } from "./prompt.js";
import type { NetworkSettings } from "./settings.js";

export interface Token extends PromptToken {
  /** The slot of the token before it, or -1. */
  after: number;
}

/** `logProbs` is as `Network.logits` says. `added` has each layer's keys and values of the new tokens. */
export function cachedRunGraph(
  { settings, weights }: LanguageModel,
  { isWhole = false, inIntegers = false } = {},
): {
  logProbs: Value;
  added: Record<string, Value>;
} {
  const graph = new Graph();
  const network = new Network(
    fixedWeights(graph, weights),
    settings,
    undefined,
    inIntegers ? integerMatmul : undefined,
  );
  const [tokens, positions, titles] = ["tokens", "positions", "titles"].map((name) =>
    graph.input(name, "int32", [1, "token"]),
  );
  const past = Array.from({ length: settings.layers }, (_, layer) => {
    const [keys, values] = ["keys", "values"].map((part) =>
      graph.input(`past.${part}${layer}`, "float32", [1, "past", settings.width]),
    );
    return { keys, values };
  });
  const keyTitles = graph.input("keyTitles", "int32", [1, "past+token"]);
  const mask = graph.input("mask", "float32", [1, 1, "token", "past+token"]);
  const { states, added } = network.read({ tokens, positions, titles, keyTitles, mask }, past);
  return {
    logProbs: logSoftmax(
      network.logits(states, graph.input("places", "int32", ["place"]), isWhole),
    ),
    added: Object.fromEntries(
      added.flatMap(({ keys, values }, layer) => [
        [`keys${layer}`, keys],
        [`values${layer}`, values],
      ]),
    ),
  };
}

export class KeyValueCache {
  private readonly parts = new Map<string, Float32Array>();
  // Slot 0 is never seen. It spares the first run a tensor with no elements.
  private readonly slots: Token[] = [{ token: 0, position: 0, title: 0, after: -1 }];

  constructor(
    private readonly settings: NetworkSettings,
    usualTokens: number,
  ) {
    for (let layer = 0; layer < settings.layers; layer++) {
      for (const part of ["keys", "values"]) {
        this.parts.set(`${part}${layer}`, new Float32Array((usualTokens + 1) * settings.width));
      }
    }
  }

  /** The slot that the next token gets. */
  get size(): number {
    return this.slots.length;
  }

  /** All of the graph's inputs except `places`, `choices` and `priors`. */
  feedsFor(tokens: Token[]): Record<string, Tensor> {
    const { size } = this;
    const { width } = this.settings;
    const all = [...this.slots, ...tokens];
    const mask = new Float32Array(tokens.length * all.length).fill(MASKED);
    for (let at = 0; at < tokens.length; at++) {
      for (let slot = size + at; slot >= 0; slot = all[slot].after)
        mask[at * all.length + slot] = 0;
    }
    const row = (of: Token[], field: keyof Token): Tensor => ({
      data: Int32Array.from(of, (token) => token[field]),
      shape: [1, of.length],
    });
    const feeds: Record<string, Tensor> = {
      tokens: row(tokens, "token"),
      positions: row(tokens, "position"),
      titles: row(tokens, "title"),
      keyTitles: row(all, "title"),
      mask: { data: mask, shape: [1, 1, tokens.length, all.length] },
    };
    for (const [name, data] of this.parts) {
      feeds[`past.${name}`] = { data: data.subarray(0, size * width), shape: [1, size, width] };
    }
    return feeds;
  }

  add(tokens: Token[], outputs: Record<string, Tensor>): void {
    const { width } = this.settings;
    for (const [name, before] of this.parts) {
      const data = grown(before, (this.size + tokens.length) * width);
      data.set(floatsOf(outputs[name]), this.size * width);
      this.parts.set(name, data);
    }
    this.slots.push(...tokens);
  }
}
