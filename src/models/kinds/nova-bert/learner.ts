// NOVA-BERT while it learns: each step hides some items of its histories, and predicts them.

import { createAdamW } from "../../../tensor/adamw.js";
import { Graph, type Tensor } from "../../../tensor/graph.js";
import { unitLength } from "../../../tensor/layers.js";
import type { Matrix } from "../../../tensor/matrix.js";
import { gather, reshape } from "../../../tensor/ops.js";
import type { Random } from "../../../tensor/random.js";
import { Dropout } from "../../../tensor/random-inputs.js";
import type { SessionOptions } from "../../../tensor/session.js";
import { TrainableWeights } from "../../../tensor/weights.js";
import { detailOf, type Histories, weightOf } from "../../histories.js";
import { epochLanes, type Lanes } from "../../lanes.js";
import type { Learner, Step } from "../../learning.js";
import { sampledLosses, TouchedRows, weightedMean } from "../../sampled-softmax.js";
import { slotCount } from "./features.js";
import { targetFeeds, targetInputs } from "./item-vectors.js";
import type { NovaModel } from "./model.js";
import { Network } from "./network.js";
import { Tokens, tokenInputs } from "./tokens.js";

/** A request asks about the last position, so that one is hidden more often than the others. */
const LAST_MASK_CHANCE = 0.7;

export async function createLearner(
  model: Omit<NovaModel, "vectors" | "targets" | "weights">,
  items: { learned: Matrix; knownRows: Int32Array; meanLength: number },
  random: Random,
  sessionOptions: SessionOptions = {},
): Promise<Learner> {
  const { settings, features, attributeCodes } = model;
  const { learned, knownRows, meanLength } = items;
  const { width, maskShare } = settings;
  const length = settings.historyLength + 1;
  const lanes = Math.ceil(settings.batchSize / length);
  const usualShare = maskShare + (LAST_MASK_CHANCE - maskShare) / Math.min(length, meanLength);
  const mostMasked = Math.ceil(lanes * length * Math.min(1, usualShare + 0.05));
  const negatives = Math.min(settings.negatives, knownRows.length);

  const graph = new Graph();
  const weights = new TrainableWeights(graph, random);
  const dropout = new Dropout(settings.dropout, random);
  const own = weights.touchedRows("learned", learned);
  const network = new Network(weights, settings, features, (x) => dropout.apply(x));
  const queries = network.encode(
    gather(unitLength(own), graph.input("inputs", "int32", [lanes, length])),
    tokenInputs(graph, features, [lanes, length]),
  );
  const asked = gather(reshape(queries, [-1, width]), graph.input("places", "int32", [mostMasked]));
  const loss = weightedMean(
    sampledLosses(asked, network.targets(own, targetInputs(graph, features)), negatives),
  );
  const optimizer = await createAdamW(loss, weights, {
    ...sessionOptions,
    weightDecay: settings.weightDecay,
    tableRateFactor: settings.itemRateFactor,
  });

  function stepOf(histories: Histories, { events, windows, size }: Lanes): Step {
    const rows = new TouchedRows(
      random.sample(knownRows.length, negatives).map((at) => knownRows[at]),
    );
    const tokens = new Tokens(features, lanes, length);
    const slots = slotCount(features);
    const inputs = new Int32Array(events.length);
    const [places, targets] = [0, 0].map(() => new Int32Array(mostMasked));
    const importance = new Float32Array(mostMasked);
    // Walks backwards, since an event's age is the number of events after it in its window.
    for (let at = events.length - 1, age = 0, masked = 0; at >= 0; at--) {
      if (windows[at] === 0) continue;
      age = windows[at] === windows[at + 1] ? age + 1 : 0;
      const row = histories.items[events[at]];
      const chance = age === 0 ? LAST_MASK_CHANCE : maskShare;
      if (masked < mostMasked && (masked === 0 || random.chance(chance))) {
        tokens.mask(at, windows[at], age);
        places[masked] = at;
        targets[masked] = rows.placeOf(row);
        importance[masked++] = weightOf(histories, events[at]);
      } else {
        inputs[at] = rows.placeOf(row);
        const codes = attributeCodes.subarray(row * slots, (row + 1) * slots);
        tokens.show(at, windows[at], age, codes, detailOf(histories, events[at]));
      }
    }
    const touched = rows.all();
    const feeds: Record<string, Tensor> = {
      ...targetFeeds(model, touched),
      ...tokens.feeds,
      inputs: { data: inputs, shape: [lanes, length] },
      targets: { data: targets, shape: [mostMasked, 1] },
    };
    for (const [name, data] of Object.entries({ places, importance }))
      feeds[name] = { data, shape: [mostMasked] };
    return {
      size,
      run: (rate) => optimizer.step({ ...feeds, ...dropout.feeds() }, rate, touched),
    };
  }

  return {
    *epoch(histories: Histories): Generator<Step> {
      for (const batch of epochLanes(histories, { lanes, length, tail: 0 }, random))
        yield stepOf(histories, batch);
    },
    epochSize: (histories: Histories): number => histories.items.length,
    current: optimizer.current,
    release: (): Promise<void> => optimizer.release(),
  };
}
