// Makes a request's search ready: decides what ranks it, and brings the counts and the model up to date.

import { InputError } from "../../errors.js";
import { memoize } from "../../memoize.js";
import type { EventDetail } from "../../models/histories.js";
import { type Deed, Shopper } from "../../shop/counts/shopper.js";
import type { LoadedModel } from "../../shop/loaded-models.js";
import type { Ranker } from "../../shop/model-client.js";
import type { Shop } from "../../shop/shop.js";
import { stepsOf } from "../../store/events/orders.js";
import type { Allowed } from "../filter.js";
import type { Plan } from "../plan.js";
import { SignalReader } from "../rank/signals.js";
import type { PageRequest } from "../request.js";
import type { Search } from "../search.js";
import { groupOf } from "./groups.js";
import { subjectFor } from "./subject.js";

const readerOf = memoize(({ signalNames }: Ranker) => new SignalReader(signalNames));

export async function openSearch(
  shop: Shop,
  loaded: LoadedModel | undefined,
  plan: Plan,
  allowed: Allowed,
): Promise<Search> {
  const { request, kind, options } = plan;
  const { deeds, details } = pastOf(shop, allowed, loaded?.client.threads.traits.detailCount ?? 0);
  const [history, cart] = [deeds.map(({ item }) => item), allowed.masks.inCart];
  // With nothing to go by, a list is what is popular.
  const hasContext = history.length + cart.length > 0;
  const ranker = hasContext && options.rescore ? loaded?.client.ranker : undefined;
  const isFitted = ranker?.lists.includes(kind.name) ?? false;
  const model =
    isFitted || (hasContext && !ranker && kind.takesAnyModel) ? loaded?.client : undefined;
  if (model) checkLevelWeights(request, model.threads.traits.levels);

  const [affinities] = await Promise.all([
    shop.countsAt(plan.reading),
    (model || ranker) && loaded?.follow(),
  ]);
  const { counts } = affinities;
  const shopper = new Shopper(deeds, cart, counts);
  const ranksAll = allowed.only !== undefined && kind.blend !== undefined;
  return {
    shop,
    request,
    sources: request.without
      ? kind.sources.filter((source) => groupOf(source) !== request.without)
      : kind.sources,
    options,
    ranksAll,
    offers: request.orderBy && shop.constraints.selection(allowed.filter).offers,
    shopper,
    counts,
    affinities,
    trained: ranker && {
      profile: ranker.profile,
      subject: subjectFor(shopper, history, ranker.knowsOrders),
    },
    model,
    asking: { history, details, cart },
    signals: ranker && isFitted ? readerOf(ranker) : undefined,
    blend: !model && (hasContext || ranksAll) ? kind.blend : undefined,
    isAbandoned: request.isAbandoned,
  };
}

/** `details` are of the last `detailCount` deeds. A recent item has none, and counts as looked at now. */
function pastOf(
  { constraints: { items }, config: { eventTypes } }: Shop,
  { events, recent }: Allowed,
  detailCount: number,
): { deeds: Deed[]; details: (EventDetail | undefined)[] } {
  const deeds: Deed[] = [];
  const details: (EventDetail | undefined)[] = [];
  const firstDetailed = events.length + recent.length - detailCount;
  for (const [place, step] of stepsOf(events, eventTypes).entries()) {
    const [{ type, rating, seconds }] = step.events;
    const isPurchase = step.isOrder || eventTypes.isPurchaseType(type);
    // One object for a whole order, which then crosses to the model's thread only once.
    const detail = {
      type: eventTypes.nameOf(type),
      rating,
      seconds,
      order: step.isOrder ? place + 1 : undefined,
    };
    for (const { itemId, earlier } of step.events) {
      const number = items.numberOf(itemId);
      if (number === undefined) continue;
      if (deeds.length >= firstDetailed) details.push(detail);
      deeds.push({
        item: items.rootOf(number),
        seconds,
        isPurchase,
        isInOrder: step.isOrder,
        earlier,
      });
    }
  }
  for (const item of recent) {
    if (details.length > 0) details.push(undefined);
    deeds.push({ item, seconds: Infinity, isPurchase: false, isInOrder: false });
  }
  return { deeds, details };
}

/** A placement's weights outlive models, so they need not fit this one. */
function checkLevelWeights({ options, placement }: PageRequest, levels?: number): void {
  const given = options?.levelWeights?.length;
  if (given === undefined || levels === undefined || given === levels || placement != null) return;
  throw new InputError(
    `levelWeights has ${given} weights, but the model's IDs have ${levels} levels. Give one weight for each.`,
  );
}
