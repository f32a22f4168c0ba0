// Writes an imported model into a search graph: a call of its decoder per level, with its key-value
// cache following the beams. A run serves one request, so a beam is a row of the model's batch.

import { mapValues } from "es-toolkit/object";
import type { NextCode } from "../../../engine/beam-search.js";
import type { Graph, Tensor, Value } from "../../../tensor/graph.js";
import { indicesBelow } from "../../../tensor/matrix.js";
import type { Port } from "../../../tensor/onnx-file.js";
import {
  add,
  concat,
  gather,
  gatherElements,
  logSoftmax,
  mul,
  reshape,
  transpose,
} from "../../../tensor/ops.js";
import { splice } from "../../../tensor/splice.js";
import type { ImportedModel } from "./model.js";
import { isCrossCache, isPast, type Parts, presentOf } from "./parts.js";

type Feeds = Record<string, Value>;

interface Call {
  logits: Value; // [row, position, token]
  /** What the next call takes from this one, each with a row per beam. */
  carried: Feeds;
}

export function promptFeeds(tokens: number[]): Record<string, Tensor> {
  return {
    prompt: { data: Int32Array.from(tokens), shape: [1, tokens.length] },
    positions: { data: indicesBelow(tokens.length), shape: [tokens.length] },
  };
}

export function importedNextCode(graph: Graph, parts: Parts, model: ImportedModel): NextCode {
  const { codebookSize } = model;
  const prompt = graph.input("prompt", "int32", [1, "position"]);
  const positions = graph.input("positions", "int32", ["position"]);
  const integer = (value: number): Value => graph.constant(Int32Array.of(value));
  const tokensOf = (level: number): Value =>
    graph.constant(model.tokens.subarray(level * codebookSize, (level + 1) * codebookSize));
  const lastPosition = parts.encoder ? integer(0) : gather(positions, integer(-1));

  let call = firstCall(parts, prompt, positions, model.settings.decoderStartToken);
  return (prefix, parents) => {
    const level = prefix.length;
    const last = prefix.at(-1);
    let columns = reshape(tokensOf(level), [1, codebookSize]);
    if (last) {
      const tokens = reshape(gather(tokensOf(level - 1), last), ["row", 1]);
      const rows = parents && reshape(parents, ["row"]);
      const carried = rows ? mapValues(call.carried, (value) => gather(value, rows)) : call.carried;
      call = nextCall(parts, carried, tokens, add(lastPosition, level));
      columns = add(filled(tokens, 0), columns);
    }
    const logits = gather(transpose(call.logits, [1, 0, 2]), graph.scalar(-1, "int32"));
    // Over the whole vocabulary, so a score is the model's own, whatever may follow.
    const logProbs = gatherElements(logSoftmax(logits), columns, 1);
    return reshape(logProbs, [1, last?.shape[1] ?? 1, codebookSize]);
  };
}

function firstCall(parts: Parts, prompt: Value, positions: Value, startToken = 0): Call {
  const { graph } = prompt;
  const mask = filled(prompt, 1);
  let [tokens, places] = [prompt, positions];
  let carried: Feeds = { attention_mask: mask };
  if (parts.encoder) {
    const encoded = splice(parts.encoder, { input_ids: prompt, attention_mask: mask });
    const states = encoded("last_hidden_state", ["row"]);
    carried = { encoder_attention_mask: mask, encoder_hidden_states: states };
    tokens = graph.constant(Int32Array.of(startToken), [1, 1]);
    places = graph.constant(Int32Array.of(0));
  }
  const feeds = { ...carried, ...tokenFeeds(tokens, places) };
  for (const port of parts.first.inputs.filter(isPast)) feeds[port.name] = emptyCache(graph, port);
  const output = splice(parts.first, feeds);
  for (const { name } of parts.next.inputs.filter(isPast)) {
    carried[name] = output(presentOf(name), ["row"]);
  }
  return { logits: output("logits", ["row", "position", "token"]), carried };
}

function nextCall({ next }: Parts, before: Feeds, tokens: Value, position: Value): Call {
  const carried = { ...before };
  if (before.attention_mask) {
    carried.attention_mask = concat([before.attention_mask, filled(tokens, 1)], 1);
  }
  const output = splice(next, { ...carried, ...tokenFeeds(tokens, position) });
  for (const { name } of next.inputs.filter(isPast)) {
    if (!isCrossCache(name)) carried[name] = output(presentOf(name), ["row"]);
  }
  return { logits: output("logits", ["row", 1, "token"]), carried };
}

function tokenFeeds(tokens: Value, positions: Value): Feeds {
  return {
    input_ids: tokens,
    position_ids: add(filled(tokens, 0), positions),
    cache_position: positions,
  };
}

/** The export leaves two axes open: the batch, which gets one row, and positions, with none. */
function emptyCache(graph: Graph, { shape }: Port): Value {
  const sizes = shape.map((dim) => (typeof dim === "number" ? dim : 0));
  return graph.constant(new Float32Array(0), sizes.with(0, 1));
}

function filled(like: Value, value: number): Value {
  return add(mul(like, 0), value);
}
