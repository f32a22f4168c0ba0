// What training minimizes: the cross-entropy of each title's tokens, after the titles before it.

import type { Graph, Tensor, Value } from "../../../tensor/graph.js";
import { crossEntropy, MASKED } from "../../../tensor/layers.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { add, less, mul, reduceSum, where } from "../../../tensor/ops.js";
import { sameSequenceMask } from "../../transformer.js";
import type { LanguageModel } from "./model.js";
import { type Network, tokenCount } from "./network.js";
import { type NetworkSettings, sequenceLength } from "./settings.js";
import { childOf, hasChoice, priorsOf, root } from "./title-trie.js";

export function laneCount(settings: NetworkSettings): number {
  return Math.ceil(settings.batchSize / sequenceLength(settings));
}

/** The mean loss over the tokens of a `Batch` that are to be predicted. */
export function batchLoss(graph: Graph, network: Network, settings: NetworkSettings): Value {
  const [lanes, length] = [laneCount(settings), sequenceLength(settings)];
  const [tokens, positions, titles, prompts] = ["tokens", "positions", "titles", "prompts"].map(
    (name) => graph.input(`batch.${name}`, "int32", [lanes, length]),
  );
  const isFuture = less(graph.range(length, 1), graph.range(length));
  const mask = add(sameSequenceMask(prompts), where(isFuture, MASKED, 0));
  const { states } = network.read({ tokens, positions, titles, keyTitles: titles, mask });
  const logits = network.logits(states, graph.input("places", "int32", ["place"]));
  const losses = crossEntropy(logits, graph.input("targets", "int32", ["place", 1]));
  return mul(reduceSum(reduceSum(losses, 1), 0), graph.input("share", "float32", []));
}

/** Prompts packed end to end in lanes. A token that the title trie forces needs no prediction. */
export class Batch {
  private readonly columns: Record<"tokens" | "positions" | "titles" | "prompts", Int32Array>;
  private readonly ends: number[]; // [lane]
  private readonly places: number[] = [];
  private readonly targets: number[] = [];
  private readonly nodes: number[] = [];
  private promptCount = 0;
  /** How many tokens the loss is the mean of. */
  counted = 0;

  constructor(
    private readonly model: Pick<LanguageModel, "settings" | "trie">,
    private readonly separator: number,
  ) {
    const [lanes, length] = [laneCount(model.settings), sequenceLength(model.settings)];
    const [tokens, positions, titles, prompts] = [0, 0, 0, 0].map(
      () => new Int32Array(lanes * length),
    );
    this.columns = { tokens, positions, titles, prompts };
    this.ends = Array.from(indicesBelow(lanes), (lane) => lane * length);
  }

  /** The titles from `firstCounted` on are predicted. The lane must have room. */
  add(lane: number, prompt: number[][], firstCounted = 0): void {
    const { columns, separator } = this;
    const { settings, trie } = this.model;
    const start = this.ends[lane];
    this.promptCount++;
    prompt.forEach((title, index) => {
      for (let place = 0, node = root; place <= title.length; place++) {
        const at = this.ends[lane]++;
        columns.tokens[at] = place === 0 ? separator : title[place - 1];
        columns.positions[at] = settings.base ? at - start : place;
        columns.titles[at] = index;
        columns.prompts[at] = this.promptCount;
        if (index < firstCounted) continue;
        const target = title[place] ?? separator;
        this.counted++;
        if (!trie || hasChoice(trie, node)) {
          this.places.push(at);
          this.targets.push(target);
          this.nodes.push(node);
        }
        if (trie) node = childOf(trie, node, target);
      }
    });
  }

  feeds(): Record<string, Tensor> {
    const { settings, trie } = this.model;
    const count = this.places.length;
    const feeds: Record<string, Tensor> = {
      places: { data: Int32Array.from(this.places), shape: [count] },
      targets: { data: Int32Array.from(this.targets), shape: [count, 1] },
      share: { data: Float32Array.of(1 / this.counted), shape: [] },
    };
    for (const [name, data] of Object.entries(this.columns)) {
      feeds[`batch.${name}`] = { data, shape: [this.ends.length, sequenceLength(settings)] };
    }
    if (trie) feeds.priors = priorsOf(trie, this.nodes, tokenCount(settings));
    return feeds;
  }
}

/** Counts a prompt's tokens, including the separator before each title. */
export function tokensIn(prompt: number[][]): number {
  return prompt.reduce((sum, { length }) => sum + length + 1, 0);
}
