// Turns a request that names a placement into what that means now, for this user.

import { hash } from "node:crypto";
import { didYouMean, InputError } from "../../errors.js";
import type { Shop } from "../../shop/shop.js";
import { filterUnder, layoutUnder, openArms } from "../../store/config/arms.js";
import type { Arm, Layout, Serving, Window } from "../../store/config/placement-definition.js";
import type { PageRequest } from "../request.js";
import { draftedDefinition } from "./draft.js";

/** The pins, quotas, boosts and caps that hold now. */
export type OpenLayout = Required<Omit<Layout, "where" | "options" | "serves" | "orderBy">>;

export interface Placed {
  /** With the placement's options and filters. */
  request: PageRequest;
  arm?: string;
  phaseId?: number;
  /** Missing if the page is simply the best items in their order. */
  layout?: OpenLayout;
}

export function applyPlacement(shop: Shop, request: PageRequest, nowMs: number): Placed {
  const { placement: id, userId, isRestricted, draft } = request;
  if (id == null && draft?.placement == null && draft?.arm == null) return { request };
  const { placements } = shop.config;
  const stored = id == null ? undefined : placements.get(id);
  if (id != null && !stored && !draft?.placement)
    throw new InputError(
      `There is no placement "${id}".${isRestricted ? "" : didYouMean(id, placements.keys())}`,
    );
  const definition = draft?.placement
    ? draftedDefinition(shop, id, draft)
    : (stored?.definition ?? {});
  const { arms = [] } = definition;
  const arm = draft?.arm == null ? armOf(id ?? "", arms, userId) : armNamed(draft.arm, arms);
  const { includeSeen, market, ...decoding } = request.options ?? {};
  const { options = {}, serves, orderBy, ...parts } = layoutUnder(definition, arm);
  if (
    Object.values(decoding).some((value) => value != null) ||
    (includeSeen && !options.includeSeen)
  ) {
    throw new InputError(
      `The placement "${id ?? "in the draft"}" sets the options. A request can only narrow it, by where or by includeSeen: false.`,
    );
  }
  const { quotas = [], pins = [], boosts = [], caps = [] } = serves === "NOTHING" ? {} : parts;
  const isOpen = ({ from, until }: Window): boolean =>
    !(from && nowMs < Date.parse(from)) && !(until && nowMs >= Date.parse(until));
  const layout = {
    quotas: quotas.filter(isOpen),
    pins: pins.filter(isOpen),
    boosts: boosts.filter(isOpen),
    caps,
  };
  const frames = [filterUnder(definition, arm), arm?.where].filter((where) => where !== undefined);
  // What either fixes holds in the other's rule too, or the request could choose it there.
  const fixed = { ...definition.where?.variables, ...arm?.where?.variables };
  return {
    arm: arm?.name,
    phaseId: stored?.phaseId,
    request: {
      ...request,
      // A plain rule's best sellers are the same whatever `popular` was asked to count.
      ...(isControl(serves) && { by: undefined, days: undefined }),
      options: {
        ...options,
        includeSeen: includeSeen ?? options.includeSeen,
        market: options.market ?? market,
      },
      serves,
      orderBy,
      frames: frames.map((where) => ({ ...where, variables: { ...fixed, ...where.variables } })),
    },
    layout: Object.values(layout).some(({ length }) => length > 0) ? layout : undefined,
  };
}

function isControl(serves: Serving = "RECOMMENDATIONS"): boolean {
  return serves !== "RECOMMENDATIONS";
}

function armNamed(name: string, arms: Arm[]): Arm {
  const names = arms.map((arm) => arm.name);
  if (names.includes(name)) return arms[names.indexOf(name)];
  throw new InputError(`The placement has no arm "${name}".${didYouMean(name, names)}`);
}

/**
 * By rendezvous hashing: the same on every replica, and a change to one arm's weight moves users
 * only into or out of that arm. With no user it is the first that is no control.
 */
export function armOf(
  placementId: string,
  arms: Arm[],
  userId: string | null | undefined,
): Arm | undefined {
  const open = openArms({ arms });
  if (userId == null || open.length < 2)
    return open.find(({ serves }) => !isControl(serves)) ?? open.at(0);
  const draws = open.map(({ name, weight }) => {
    const digest = hash("sha256", JSON.stringify([placementId, name, userId]), "buffer");
    return -Math.log((digest.readUIntBE(0, 6) + 0.5) / 2 ** 48) / weight;
  });
  return open[draws.indexOf(Math.min(...draws))];
}
