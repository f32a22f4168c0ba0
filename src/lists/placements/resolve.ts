// Turns a request that names a placement into what that means now, for this user.

import { hash } from "node:crypto";
import { didYouMean, InputError } from "../../errors.js";
import type { LiveConfig } from "../../shop/live-config.js";
import type { Arm, Layout, Window } from "../../store/config/placement-definition.js";
import type { PageRequest } from "../request.js";

/** The pins, quotas, boosts and caps that hold now. */
export type OpenLayout = Required<Omit<Layout, "where" | "options" | "orderBy">>;

export interface Placed {
  /** With the placement's options and filters. */
  request: PageRequest;
  arm?: string;
  /** Missing if the page is simply the best items in their order. */
  layout?: OpenLayout;
}

export function applyPlacement(
  { placements }: LiveConfig,
  request: PageRequest,
  nowMs: number,
): Placed {
  const { placement: id, userId, isRestricted } = request;
  if (id == null) return { request };
  const definition = placements.get(id)?.definition;
  if (!definition)
    throw new InputError(
      `There is no placement "${id}".${isRestricted ? "" : didYouMean(id, placements.keys())}`,
    );
  const { includeSeen, market, ...decoding } = request.options ?? {};
  const arm = armOf(id, definition.arms ?? [], userId);
  const options = { ...definition.options, ...arm?.options };
  if (
    Object.values(decoding).some((value) => value != null) ||
    (includeSeen && !options.includeSeen)
  ) {
    throw new InputError(
      `The placement "${id}" sets the options. A request can only narrow it, by where or by includeSeen: false.`,
    );
  }
  const { quotas = [], pins = [], boosts = [], caps = [] }: Layout = { ...definition, ...arm };
  const isOpen = ({ from, until }: Window): boolean =>
    !(from && nowMs < Date.parse(from)) && !(until && nowMs >= Date.parse(until));
  const layout = {
    quotas: quotas.filter(isOpen),
    pins: pins.filter(isOpen),
    boosts: boosts.filter(isOpen),
    caps,
  };
  const frames = [definition.where, arm?.where].filter((where) => where !== undefined);
  // What either fixes holds in the other's rule too, or the request could choose it there.
  const fixed = { ...definition.where?.variables, ...arm?.where?.variables };
  return {
    arm: arm?.name,
    request: {
      ...request,
      options: {
        ...options,
        includeSeen: includeSeen ?? options.includeSeen,
        market: options.market ?? market,
      },
      orderBy: arm?.orderBy ?? definition.orderBy,
      frames: frames.map((where) => ({ ...where, variables: { ...fixed, ...where.variables } })),
    },
    layout: Object.values(layout).some(({ length }) => length > 0) ? layout : undefined,
  };
}

/**
 * By rendezvous hashing: the same on every replica, and a change to one arm's weight moves users
 * only into or out of that arm. With no user it is the first.
 */
export function armOf(
  placementId: string,
  arms: Arm[],
  userId: string | null | undefined,
): Arm | undefined {
  const open = arms.filter(({ weight }) => weight > 0);
  if (userId == null || open.length < 2) return open.at(0);
  const draws = open.map(({ name, weight }) => {
    const digest = hash("sha256", JSON.stringify([placementId, name, userId]), "buffer");
    return -Math.log((digest.readUIntBE(0, 6) + 0.5) / 2 ** 48) / weight;
  });
  return open[draws.indexOf(Math.min(...draws))];
}
