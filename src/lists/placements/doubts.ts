// What a valid placement would fail to do with the catalog as it is now.

import { warningsOfValues } from "../../constraints/unknown-values.js";
import { InputError } from "../../errors.js";
import type { Shop } from "../../shop/shop.js";
import { layoutUnder, openArms } from "../../store/config/arms.js";
import type { Arm, Definition } from "../../store/config/placement-definition.js";
import { type Allowed, filterItems } from "../filter.js";
import { planList } from "../plan.js";
import { reasonsAgainst } from "../reasons.js";
import type { PageRequest } from "../request.js";
import { rulesOf } from "./private-parts.js";

export async function doubtsAbout(shop: Shop, definition: Definition): Promise<string[]> {
  const doubts = warningsOfValues(shop.constraints, rulesOf(definition), shop.db.limits);
  const arms = openArms(definition);
  const byArm: string[][] = [];
  for (const arm of arms.length > 0 ? arms : [undefined])
    byArm.push(await doubtsUnder(shop, definition, arm).catch(failureAsDoubt));
  for (const [at, own] of byArm.entries()) {
    for (const doubt of own) {
      const isShared = byArm.every((other) => other.includes(doubt));
      doubts.push(isShared ? doubt : `In the arm "${arms[at].name}": ${doubt}`);
    }
  }
  return [...new Set(doubts)];
}

/** A definition may be valid and still fail a request, as with a model that serves no such list. */
function failureAsDoubt(error: unknown): string[] {
  if (!(error instanceof InputError)) throw error;
  return [`A request for this list would fail. ${error.message}`];
}

async function doubtsUnder(shop: Shop, definition: Definition, arm?: Arm): Promise<string[]> {
  const { serves, pins = [] } = layoutUnder(definition, arm);
  if (serves === "NOTHING") return [];
  const { allowed, request } = await openFeedOf(shop, definition, arm);
  const isEmpty = allowed.eligibleCount === 0 && shop.constraints.items.roots.size() > 0;
  return [
    ...(isEmpty ? ["No item would pass, so this list would be empty."] : []),
    ...pins.flatMap(({ itemId, position, until }) => {
      const causes =
        until && Date.parse(until) <= shop.db.clock()
          ? ["Its time is over."]
          : reasonsAgainst(shop.constraints, allowed, request, itemId).map(
              ({ message }) => message,
            );
      return causes.length > 0
        ? `The pin of "${itemId}" at position ${position} cannot show. ${causes.join(" ")}`
        : [];
    }),
  ];
}

/** For a visitor. A rule that depends on the request is left out, since it says nothing here. */
async function openFeedOf(
  shop: Shop,
  definition: Definition,
  arm?: Arm,
): Promise<{ allowed: Allowed; request: PageRequest }> {
  const fixed = { ...definition.where?.variables, ...arm?.where?.variables };
  const steady = <Part extends Definition | Arm>(part: Part): Part =>
    shop.constraints.dependsOnRequest(part.where?.rule, fixed)
      ? { ...part, where: { ...part.where, rule: undefined } }
      : part;
  const placement = {
    ...steady(definition),
    arms: arm && [steady(arm)],
    allowUnknownAttributes: true,
  };
  const plan = await planList(shop, { first: 1, draft: { placement } });
  return { allowed: filterItems(shop, plan), request: { ...plan.request, placement: "draft" } };
}
