// Makes a request's search ready: brings its model up to date, and gives it what it reads.

import { InputError } from "../../errors.js";
import type { LoadedModel } from "../../shop/loaded-models.js";
import type { Shop } from "../../shop/shop.js";
import type { Allowed } from "../filter.js";
import type { Plan } from "../plan.js";
import type { PageRequest } from "../request.js";
import type { Search } from "../search.js";

export async function openSearch(
  shop: Shop,
  loaded: LoadedModel | undefined,
  { request, kind, reading, options }: Plan,
  allowed: Allowed,
): Promise<Search> {
  const { history } = allowed;
  const model = history.length > 0 ? loaded?.client : undefined;
  if (model) {
    checkLevelWeights(request, model.threads.traits.levels);
    await loaded?.follow();
  }
  return {
    shop,
    look: reading,
    sources: kind.sources,
    options,
    history,
    details: detailsOf(request, allowed, model?.threads.traits.detailCount ?? 0),
    model,
    ranker: options.rescore ? model?.ranker : undefined,
    isAbandoned: request.isAbandoned,
  };
}

/** A placement's weights outlive models, so they need not fit this one. */
function checkLevelWeights({ options, placement }: PageRequest, levels?: number): void {
  const given = options?.levelWeights?.length;
  if (given === undefined || levels === undefined || given === levels || placement != null) return;
  throw new InputError(
    `levelWeights has ${given} weights, but the model's IDs have ${levels} levels. Give one weight for each.`,
  );
}

/** Of the history's last `count` places, for the kinds of model that read them. */
function detailsOf(
  { recentDetails }: PageRequest,
  { history, events }: Allowed,
  count: number,
): Search["details"] {
  if (count === 0) return undefined;
  if (events.length === 0) return recentDetails;
  const stored = events
    .slice(-count)
    .map(({ type, rating, seconds }) => ({ type, rating, seconds }));
  return [...stored, ...Array(Math.min(history.length - events.length, count))];
}
