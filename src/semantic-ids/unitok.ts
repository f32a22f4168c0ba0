// UniTok's middle: a router that sends each item to a few expert quantizers, beside a shared one.

import type { Value } from "../tensor/graph.js";
import { linear } from "../tensor/layers.js";
import {
  add,
  cast,
  concat,
  equal,
  gatherElements,
  mul,
  reduceSum,
  slice,
  softmax,
  topK,
  unsqueeze,
} from "../tensor/ops.js";
import type { Weights } from "../tensor/weights.js";
import { type CodeShape, type Quantized, quantizeLatent } from "./autoencoder.js";

/** With no experts it is an RQ-VAE: the shared quantizer alone. */
export interface Mixture extends CodeShape {
  experts: number;
  activeExperts: number;
}

export interface Routed {
  value: Value; // [item, latent]
  /** The chosen experts, best first, then the best one's codes. */
  ids: Value; // [item, active expert + level]
  losses: Value; // [item, 1]
  /** By name. `isUsed` is 1 for the items that went through it, as [item, 1]. */
  quantizers: Map<string, Quantized & { isUsed?: Value }>;
}

export const sharedQuantizer = "shared";

export function expertName(expert: number): string {
  return `expert${expert}`;
}

export function route(weights: Weights, latent: Value, mixture: Mixture): Routed {
  const { graph } = latent;
  const { experts, activeExperts } = mixture;
  const shared = quantizeLatent(weights, sharedQuantizer, latent, mixture);
  const quantizers: Routed["quantizers"] = new Map([[sharedQuantizer, shared]]);
  let { value, losses } = shared;
  if (experts === 0) return { value, losses, quantizers, ids: shared.codes };

  const gates = softmax(linear(weights, "router", latent, experts));
  const count = graph.constant(BigInt64Array.of(BigInt(activeExperts)));
  const chosen = topK(gates, count, activeExperts).indices; // [item, active expert]
  const hits = equal(unsqueeze(chosen, 2), graph.range(experts));
  const isChosen = reduceSum(cast(hits, "float32"), 1); // [item, expert]
  const codes = Array.from({ length: experts }, (_, expert) => {
    const own = quantizeLatent(weights, expertName(expert), latent, mixture);
    const [isUsed, gate] = [isChosen, gates].map((all) => slice(all, 1, expert, expert + 1));
    value = add(value, mul(own.value, mul(isUsed, gate)));
    losses = add(losses, mul(own.losses, isUsed));
    quantizers.set(expertName(expert), { ...own, isUsed });
    return own.codes;
  });
  const levels = graph.range(mixture.levels);
  const places = add(mul(slice(chosen, 1, 0, 1), mixture.levels), levels);
  const ids = concat([chosen, gatherElements(concat(codes, 1), places, 1)], 1);
  return { value, losses, quantizers, ids };
}
