// Random IDs, and the two models that decode them.

import { Decoder, type DecoderModel, type DecoderOptions } from "../../src/engine/decoder.js";
import { proposingShapes } from "../../src/engine/layouts.js";
import type { CodeTable } from "../../src/engine/sort.js";
import type { Trie } from "../../src/engine/trie.js";
import { Network } from "../../src/models/kinds/generative/network.js";
import {
  parseGenerativeSettings,
  type ResolvedSettings,
} from "../../src/models/kinds/generative/settings.js";
import { type Graph, sizeOf, type Tensor, type Value } from "../../src/tensor/graph.js";
import { gather, logSoftmax } from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import type { Weights } from "../../src/tensor/weights.js";

export const [batch, beamWidth, width] = [2, 70, 128];

export interface Shape {
  depth: number;
  codebookSize: number;
  firstCodebookSize?: number;
}

export interface Subject {
  /** With `isEncoded`, it takes its `state` as an input. */
  model(graph: Graph, isEncoded?: boolean): ReturnType<DecoderModel>;
  feeds: Record<string, Tensor>;
}

/** Uniform, as in STATIC's benchmarks. By xorshift, which a peer in any language can repeat. */
export function randomIds(count: number, { depth, codebookSize }: Shape): CodeTable {
  const codes = new Uint16Array(count * depth);
  for (let at = 0, state = 2_463_534_242 | 0; at < codes.length; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    // Multiplied, since the raw states are linear and would collide less than chance has it.
    codes[at] = (Math.imul(state, 0x9e3779b1) >>> 16) % codebookSize;
  }
  return { codes, depth, codebookSize };
}

/** As a tokenizer gives them: a few prefixes hold most items, and each prefix has favorites of its own. */
export function clusteredIds(count: number, shape: Shape): CodeTable {
  const table = randomIds(count, { ...shape, codebookSize: 2 ** 16 });
  const { depth, codebookSize } = shape;
  for (let start = 0; start < table.codes.length; start += depth) {
    for (let level = 0, prefix = 0; level < depth; level++) {
      // Zipf's law, by which the nth favorite has a chance in proportion to 1 / n.
      const place = Math.floor((codebookSize + 1) ** (table.codes[start + level] / 2 ** 16)) - 1;
      table.codes[start + level] = (place + (prefix >>> 16)) % codebookSize;
      prefix = Math.imul(prefix + place + 1, 0x9e3779b1);
    }
  }
  return { ...table, codebookSize };
}

/** With the graphs that a server has for a catalog of these IDs. */
export function decoderAlong(
  trie: Trie,
  { model }: Subject,
  options?: DecoderOptions,
): Promise<Decoder> {
  return Decoder.compile(model, trie.levels.length, proposingShapes(trie, options?.device), {
    embedsMatrices: true,
    ...options,
  });
}

/** The default model's network at its full size, with random weights, on histories of 20. */
export function defaultModel(
  { codebookSize, firstCodebookSize = codebookSize }: Shape,
  requests = batch,
): Subject {
  const random = new Random(1);
  const settings = {
    ...parseGenerativeSettings({}),
    width,
    codeWidth: width,
    codebookSize,
    firstCodebookSize,
  } as ResolvedSettings;
  const { historyLength } = settings;
  const stored = new Map<string, Float32Array>();
  const model: Subject["model"] = (graph, isEncoded) => {
    const weights: Weights = {
      get(name, shape, usual): Value {
        const size = sizeOf(shape);
        // Codes' vectors start as zeros, with which all first codes would tie.
        const start = name.endsWith(".vectors") ? { deviation: width ** -0.5 } : usual;
        const data =
          stored.get(name) ??
          ("fill" in start
            ? new Float32Array(size).fill(start.fill)
            : random.noise(size, start.deviation));
        stored.set(name, data);
        return graph.constant(data, shape);
      },
    };
    const network = new Network(weights, settings);
    const items = graph.input("items", "float32", ["batch", historyLength, width]);
    const only = graph.input("last", "float32", ["batch", 1, historyLength]);
    const state = isEncoded
      ? graph.input("state", "float32", ["batch", 1, width])
      : network.states(items, { only });
    return {
      nextCode: (prefix) => logSoftmax(network.codeLogits(state, prefix, () => graph.scalar(0))),
      outputs: { state },
    };
  };
  const last = new Float32Array(requests * historyLength).map((_, at) =>
    Number((at + 1) % historyLength === 0),
  );
  const items = random.noise(requests * historyLength * width, width ** -0.5);
  return {
    model,
    feeds: {
      items: { data: items, shape: [requests, historyLength, width] },
      last: { data: last, shape: [requests, 1, historyLength] },
    },
  };
}

/** Looks its logits up by the last code, so nearly all the time is the decoder's own. */
export function lookupModel({ codebookSize }: Shape): Subject & { logits: Float32Array } {
  const logits = new Random(2).noise(codebookSize ** 2, 1);
  return {
    logits,
    feeds: { start: { data: new Int32Array(batch), shape: [batch, 1] } },
    model(graph) {
      const table = graph.constant(logits, [codebookSize, codebookSize]);
      const start = graph.input("start", "int32", ["batch", 1]);
      return { nextCode: (prefix) => logSoftmax(gather(table, prefix.at(-1) ?? start)) };
    },
  };
}
