// What training minimizes: the cross-entropy of each title's tokens, after the titles before it.

import { type Graph, type Tensor, type Value, vectorOf } from "../../../tensor/graph.js";
import { crossEntropy, MASKED } from "../../../tensor/layers.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import { add, equal, less, max, mul, reduceSum, reshape, where } from "../../../tensor/ops.js";
import { sameSequenceMask } from "../../transformer.js";
import type { Network } from "./network.js";
import type { TrainingToken } from "./prompt.js";
import { childOf, choicesAt, hasChoice, root, type TitleTrie } from "./title-trie.js";

export interface LaneShape {
  lanes: number;
  length: number;
}

const columnNames = ["token", "position", "title", "branch", "prompt"] as const;

/** The mean loss over the tokens of a `Batch` that are to be predicted. */
export function batchLoss(graph: Graph, network: Network, { lanes, length }: LaneShape): Value {
  const [tokens, positions, titles, branches, prompts] = columnNames.map((name) =>
    graph.input(`batch.${name}`, "int32", [lanes, length]),
  );
  const isFuture = less(graph.range(length, 1), graph.range(length));
  const inHistory = where(equal(reshape(branches, [lanes, 1, 1, length]), 0), 0, MASKED);
  const inSight = add(sameSequenceMask(prompts), max(inHistory, sameSequenceMask(branches)));
  const mask = add(inSight, where(isFuture, MASKED, 0));
  const { states } = network.read({ tokens, positions, titles, keyTitles: titles, mask });
  const logits = network.logits(states, graph.input("places", "int32", ["place"]));
  const losses = crossEntropy(logits, graph.input("targets", "int32", ["place", 1]));
  return mul(reduceSum(reduceSum(losses, 1), 0), graph.input("share", "float32", []));
}

/** Prompts packed end to end in lanes. A token that the title trie forces needs no prediction. */
export class Batch {
  private readonly columns: Int32Array[];
  private readonly ends: number[]; // [lane]
  private readonly places: number[] = [];
  private readonly targets: number[] = [];
  private readonly nodes: number[] = [];
  private promptCount = 0;
  /** How many tokens the loss is the mean of. */
  counted = 0;

  constructor(
    private readonly shape: LaneShape,
    private readonly trie?: TitleTrie,
  ) {
    const { lanes, length } = shape;
    this.columns = columnNames.map(() => new Int32Array(lanes * length));
    this.ends = Array.from(indicesBelow(lanes), (lane) => lane * length);
  }

  /** The lane must have room. */
  add(lane: number, tokens: TrainingToken[]): void {
    const { trie } = this;
    const prompt = ++this.promptCount;
    let node = root;
    for (const { next, ...own } of tokens) {
      const at = this.ends[lane]++;
      for (const [column, name] of columnNames.entries())
        this.columns[column][at] = name === "prompt" ? prompt : own[name];
      if (!next) continue;
      if (next.isFirst) node = root;
      this.counted++;
      if (!trie || hasChoice(trie, node)) {
        this.places.push(at);
        this.targets.push(next.token);
        this.nodes.push(node);
      }
      if (trie) node = childOf(trie, node, next.token);
    }
  }

  feeds(): Record<string, Tensor> {
    const { lanes, length } = this.shape;
    const choices = this.trie && choicesAt(this.trie, this.nodes);
    const targets = Int32Array.from(this.targets, (token) => choices?.placeOf.get(token) ?? token);
    const feeds: Record<string, Tensor> = {
      ...choices?.feeds,
      places: vectorOf(Int32Array.from(this.places)),
      targets: { data: targets, shape: [targets.length, 1] },
      share: { data: Float32Array.of(1 / this.counted), shape: [] },
    };
    for (const [column, name] of columnNames.entries())
      feeds[`batch.${name}`] = { data: this.columns[column], shape: [lanes, length] };
    return feeds;
  }
}
