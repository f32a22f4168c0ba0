// What a model remembers of its trainings, and whether the next one can continue from it.

import { isDeepStrictEqual } from "node:util";
import { type Histories, lastNumberIn } from "../../histories.js";
import type { GenerativeSettings } from "./settings.js";
import { layoutOf, type StepLayout } from "./steps.js";

export interface Lineage {
  /** The settings that the last full training was given, and how much data it had. */
  given: Partial<GenerativeSettings>;
  itemCount: number;
  eventCount: number;
  /** How many trainings have continued since. */
  continuations: number;
  /** Events with higher numbers are new to the model. */
  lastEventNumber: number;
}

// The vocabulary, the codebooks and the ranker are fitted only by a full training, so they age.
const mostContinuations = 6;
const mostGrowth = 1.25;

export function lineageOf(
  given: GenerativeSettings,
  itemCount: number,
  events: Histories,
): Lineage {
  return {
    given: comparable(given),
    itemCount,
    eventCount: events.items.length,
    continuations: 0,
    lastEventNumber: lastNumberIn(events),
  };
}

export function continuedLineage(earlier: Lineage, events: Histories): Lineage {
  return {
    ...earlier,
    continuations: earlier.continuations + 1,
    lastEventNumber: lastNumberIn(events),
  };
}

/** Why no training can continue from this model. It completes "It cannot be continued, since ...". */
export function obstacleIn(
  { lineage, layout }: { lineage?: Lineage; layout?: StepLayout },
  events: Histories,
): string | undefined {
  if (!lineage || !layout)
    return "it is of another kind or an earlier release, has an adviser or IDs from a file, or had too few events for a ranker";
  const now = layoutOf(events);
  const isAlike = now.hasOrders === layout.hasOrders && now.usualLook === layout.usualLook;
  return isAlike ? undefined : "the shop's events are now of other types";
}

/** Whether a full training would do better than one more continuation. */
export function isDueAfresh(
  lineage: Lineage,
  given: GenerativeSettings,
  itemCount: number,
  events: Histories,
): boolean {
  const hasChanged = (now: number, then: number): boolean =>
    Math.max(now / then, then / now) > mostGrowth;
  return (
    lineage.continuations >= mostContinuations ||
    hasChanged(itemCount, lineage.itemCount) ||
    hasChanged(events.items.length, lineage.eventCount) ||
    !isDeepStrictEqual(comparable(given), lineage.given)
  );
}

/** As a model's file keeps them. */
function comparable({ continueFrom, ...given }: GenerativeSettings): Partial<GenerativeSettings> {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined));
}
