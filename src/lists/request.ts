// What a caller asks for, and the checks that need no catalog.

import type { Token } from "../access/scopes.js";
import type { Filter } from "../constraints/constraints.js";
import type { SetDrafts } from "../constraints/set-drafts.js";
import { InputError } from "../errors.js";
import { checkLimit, type Limits } from "../limits.js";
import type { RankOptions, Strategy } from "../models/serving.js";
import type { Ordering, Serving } from "../store/config/placement-definition.js";
import type { PastEvent } from "../store/events/past-event.js";
import { isRecord } from "../store/validation.js";

export interface ItemFilter {
  constraintSets?: readonly string[] | null;
  rule?: string | null;
  variables?: unknown;
  exclude?: readonly string[] | null;
}

export interface RecommendationOptions {
  model?: string | null;
  includeSeen?: boolean | null;
  strategy?: Strategy | null;
  beamWidth?: number | null;
  levelWeights?: readonly number[] | null;
  rescore?: boolean | null;
  market?: string | null;
}

/** Changes that are not saved, and hold for one request. */
export interface Draft {
  /** The parts that replace those of the request's placement. */
  placement?: { allowUnknownAttributes?: boolean } | null;
  /** Makes the page in place of the user's own arm. */
  arm?: string | null;
  constraintSets?: SetDrafts | null;
}

/** All that stays the same from one page to the next. */
export interface Feed {
  /** A row of `listKinds`. `forYou`, if missing. */
  kind?: string;
  userId?: string | null;
  recentItemIds?: readonly string[] | null;
  /** The item that `similar` starts from. */
  similarTo?: string | null;
  /** The cart of `boughtTogether`, or the items that `rank` puts in order. */
  itemIds?: readonly string[] | null;
  /** The words of `search`. */
  text?: string | null;
  /** What `popular` counts. */
  by?: "BOUGHT" | "VIEWED" | "RISING";
  /** If given, `popular` is a plain count of people over so many days. */
  days?: number | null;
  where?: ItemFilter | null;
  options?: RecommendationOptions | null;
  placement?: string | null;
  /** A placement's filters, which an item must pass too. */
  frames?: ItemFilter[];
  /** A placement's too. It takes the place of all ranking. */
  orderBy?: Ordering;
  /** A placement's too: a plain rule in place of recommendations, or nothing. */
  serves?: Serving;
  draft?: Draft | null;
  token?: Token;
  /** True for a caller who may not read private attributes, nor any user's but a token's own. */
  isRestricted?: boolean;
  /** False lifts enforced sets and blocks, which only an evaluation may want. */
  isEnforced?: boolean;
}

export interface PageRequest extends Feed {
  first: number;
  after?: string | null;
  /** What other lists of the same query have shown. */
  taken?: readonly number[];
  /** An evaluation's: these stand in for the user's stored events. */
  givenEvents?: PastEvent[];
  /** An evaluation's too: the list is made as if no model had been trained. */
  hasNoModel?: boolean;
  /** An evaluation's too: these sources are not asked. */
  without?: string;
  /** An explanation's: asks what the page would be with no pins, quotas, boosts or caps. */
  isUnarranged?: boolean;
  /** Whether the client has gone, so that no model needs to work for it. */
  isAbandoned?(): boolean;
}

export interface ListOptions extends RankOptions {
  /** False leaves the model's ranker out, and with it the sources that depend on one. */
  rescore: boolean;
}

// Scores stay far from the number that marks a beam as impossible.
const mostLevelWeight = 1000;
const mostDays = 3660;

export function checkFirst(first: number, limits: Limits): void {
  if (first < 0) throw new InputError(`first is ${first}. Ask for 0 to ${limits.first} at a time.`);
  checkLimit("first", first, limits, "first");
}

export function checkDays({ days, by }: Feed): void {
  if (days == null) return;
  if (days < 1 || days > mostDays)
    throw new InputError(`days is ${days}. Give 1 to ${mostDays}, or leave it out.`);
  if (by === "RISING") {
    throw new InputError(
      "RISING compares an item's last day with its last weeks, so it takes no days. Leave out days, or count BOUGHT or VIEWED.",
    );
  }
}

export function filterOf(
  where: ItemFilter | null | undefined,
  limits: Limits,
): Pick<Filter, "constraintSets" | "rule" | "variables"> {
  const { constraintSets, rule, variables, exclude } = where ?? {};
  checkLimit("The number of IDs in exclude", exclude?.length ?? 0, limits, "idsPerList");
  checkLimit("The number of constraintSets", constraintSets?.length ?? 0, limits, "idsPerList");
  if (variables != null && !isRecord(variables)) {
    throw new InputError('variables must be an object, such as {"budget": 50}.');
  }
  return {
    constraintSets: constraintSets ?? undefined,
    rule: rule ?? undefined,
    variables: variables ?? undefined,
  };
}

export function listOptionsOf({ options }: Feed, count: number, limits: Limits): ListOptions {
  const { strategy, rescore, beamWidth, levelWeights, market } = options ?? {};
  checkLimit("The length of market", market?.length ?? 0, limits, "idLength");
  if (beamWidth != null && beamWidth < 1) {
    throw new InputError(
      `beamWidth is ${beamWidth}. Give 1 to ${limits.beamWidth}, or leave it out.`,
    );
  }
  checkLimit("beamWidth", beamWidth ?? 0, limits, "beamWidth");
  if (levelWeights?.some((weight) => weight < 0 || weight > mostLevelWeight)) {
    throw new InputError(`Each of levelWeights must be from 0 to ${mostLevelWeight}.`);
  }
  return {
    count,
    strategy: strategy ?? "AUTO",
    rescore: rescore ?? true,
    beamWidth: beamWidth ?? undefined,
    levelWeights: levelWeights ?? undefined,
  };
}
