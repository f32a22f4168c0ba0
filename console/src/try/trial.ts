// Who is tried, and with which list. It outlives the page, so that every editor shows the same shopper.

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { withChoices } from "../address";
import type { ListKind, Popularity } from "../generated/graphql";
import { kinds, popularities } from "./kinds";

export interface Trial {
  kind: ListKind;
  /** Missing until one is chosen, and empty for a visitor. */
  user?: string;
  /** Those just looked at, the cart's, and so on, by the kind. */
  items: string[];
  text: string;
  by: Popularity;
  /** Missing until one is chosen, and empty for none. */
  placement?: string;
  sets: string[];
  rule: string;
  /** JSON. */
  variables: string;
  includesSeen: boolean;
  /** An ID for each column. An empty one is the active model. */
  models: string[];
}

function trialIn(choices: URLSearchParams): Trial {
  const oneOf = <Name extends string>(names: Record<Name, unknown>, given: string | null): Name =>
    (Object.keys(names).find((name) => name === given) ?? Object.keys(names)[0]) as Name;
  return {
    kind: oneOf(kinds, choices.get("kind")),
    user: choices.get("user") ?? undefined,
    items: choices.getAll("item"),
    text: choices.get("text") ?? "",
    by: oneOf(popularities, choices.get("by")),
    placement: choices.get("placement") ?? undefined,
    sets: choices.getAll("set"),
    rule: choices.get("rule") ?? "",
    variables: choices.get("variables") ?? "",
    includesSeen: choices.has("seen"),
    models: choices.has("model") ? choices.getAll("model").slice(0, 2) : [""],
  };
}

export const useTrial = create<Trial>()(
  persist(() => trialIn(new URLSearchParams()), {
    name: "espalier-trial",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export function changeTrial(change: Partial<Trial>): void {
  useTrial.setState(change);
}

export function takeTrialFrom(choices: URLSearchParams): void {
  if (choices.size > 0) changeTrial(trialIn(choices));
}

export function pathOfTrial(trial: Trial): string {
  const { kind, user, items, text, by, placement, sets, rule, variables, includesSeen, models } =
    trial;
  return withChoices("/try", {
    kind,
    user,
    item: items,
    text: text || undefined,
    by: kind === "POPULAR" ? by : undefined,
    placement,
    set: sets,
    rule: rule || undefined,
    variables: variables || undefined,
    seen: includesSeen ? "yes" : undefined,
    model: models.length > 1 || models[0] ? models : undefined,
  });
}
