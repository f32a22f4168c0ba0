// A finished page, with what each step made on the way to it.

import type { Model } from "../store/models/models.js";
import type { PageDraft, PageEntry } from "./arrange/draft.js";
import type { Allowed } from "./filter.js";
import type { Plan } from "./plan.js";
import type { Ranked } from "./rank/rank.js";
import type { Decoding, Search } from "./search.js";

/** Explanations, `because` and `trace` read these. */
export interface Steps {
  plan: Plan;
  allowed: Allowed;
  model?: Model;
  search: Search;
  /** Of every pool, in the order in which they were asked for. */
  rankings: Ranked[];
  draft: PageDraft;
}

export interface Page {
  entries: PageEntry[];
  /** Of the first pool that a model worked on. It is exact only if all were. */
  decoding?: Decoding & { model: Model };
  /** How many items the earlier pages held. */
  offset: number;
  eligibleCount: number;
  hasNextPage: boolean;
  catalogVersion: number;
  arm?: string;
  isHeldOut: boolean;
  cursorAt(index: number): string;
  steps: Steps;
}

export function pageOf(steps: Steps): Page {
  const { plan, allowed, model, rankings } = steps;
  const { entries } = steps.draft;
  const decodings = rankings.flatMap(({ decoding }) => decoding ?? []);
  const isExact = decodings.every((decoding) => decoding.isExact);
  return {
    entries,
    decoding: model && decodings.length > 0 ? { ...decodings[0], isExact, model } : undefined,
    offset: plan.shown.length,
    eligibleCount: allowed.eligibleCount,
    hasNextPage: entries.length < Math.min(allowed.left, plan.room),
    catalogVersion: allowed.eligible.catalogVersion,
    arm: plan.arm,
    isHeldOut: plan.request.serves === "NOTHING",
    cursorAt: (index) =>
      plan.cursors.write([...plan.shown, ...entries.slice(0, index + 1).map(({ item }) => item)]),
    steps,
  };
}
