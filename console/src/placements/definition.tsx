// A placement's definition as the form holds it, and in words.

import { isPlainObject } from "es-toolkit/predicate";
import type { ReactNode } from "react";
import type {
  BoostInput,
  CapInput,
  ItemFilter,
  OrderingInput,
  PinInput,
  QuotaInput,
  RecommendationOptions,
  Serving,
} from "../generated/graphql";
import { moment, valueText } from "../ui/format";
import { useTitles } from "../ui/use-titles";
import { type Part, PartList } from "../versions/parts";

export interface Layout {
  where?: ItemFilter | null;
  options?: RecommendationOptions | null;
  serves?: Serving | null;
  orderBy?: OrderingInput | null;
  quotas?: QuotaInput[] | null;
  pins?: PinInput[] | null;
  boosts?: BoostInput[] | null;
  caps?: CapInput[] | null;
}

export interface Arm extends Layout {
  name: string;
  weight: number;
}

export interface Definition extends Layout {
  /** Only while it is new. */
  id?: string;
  description?: string | null;
  arms?: Arm[] | null;
}

export const servings: Record<Serving, string> = {
  RECOMMENDATIONS: "Recommendations",
  BEST_SELLERS: "Best sellers",
  OWN_PURCHASES: "The user's own purchases",
  NOTHING: "Nothing: users are held out",
};

/** Without what says nothing. An arm's empty list does say something: that it has none of the placement's. */
export function tidy({ arms, ...own }: Definition): Definition {
  const lean = (value: unknown, name = ""): unknown => {
    if (Array.isArray(value)) return value.map((element) => lean(element) ?? {});
    if (typeof value === "string" && ["attribute", "key", "market"].includes(name))
      return value.trim() || undefined;
    if (!isPlainObject(value))
      return typeof value === "string" && !value.trim() ? undefined : (value ?? undefined);
    const entries = Object.entries(value)
      .map(([key, inner]) => [key, name === "variables" ? inner : lean(inner, key)])
      .filter(
        ([key, inner]) => inner !== undefined && !(key === "constraintSets" && inner.length === 0),
      );
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  };
  const entries = Object.entries(lean({ ...own, arms }) ?? {});
  return Object.fromEntries(entries.filter(([, part]) => !Array.isArray(part) || part.length > 0));
}

/** Every part is named, since the server keeps those that are not. */
export function inputOf(definition: Definition): Definition {
  const { id: _, ...given } = tidy(definition);
  const names = "description where options serves orderBy quotas pins boosts caps arms".split(" ");
  return { ...Object.fromEntries(names.map((name) => [name, null])), ...given };
}

/** False while a row lacks something, so that the server would refuse to read it. */
export function isComplete(definition: Definition): boolean {
  const { arms = [], ...own } = tidy(definition);
  const are = (...numbers: unknown[]): boolean => numbers.every(Number.isFinite);
  const isWhole = ({ quotas, pins, boosts, caps }: Layout): boolean =>
    [
      ...(quotas ?? []).map(
        ({ constraintSet, count, every }) => constraintSet && are(count, every),
      ),
      ...(pins ?? []).map(({ itemId, position }) => itemId && are(position)),
      ...(boosts ?? []).map(
        ({ constraintSet, rule, factor }) => (constraintSet || rule) && are(factor),
      ),
      ...(caps ?? []).map(({ attribute, most }) => attribute && are(most)),
    ].every(Boolean);
  return isWhole(own) && (arms ?? []).every((arm) => arm.name && are(arm.weight) && isWhole(arm));
}

function lines(texts: string[]): ReactNode {
  return texts.length === 0
    ? "None"
    : [...texts.entries()].map(([at, text]) => <div key={at}>{text}</div>);
}

function during({ from, until }: Pick<PinInput, "from" | "until">): string {
  return `${from ? `, from ${moment(from)}` : ""}${until ? `, until ${moment(until)}` : ""}`;
}

function Pins({ pins }: { pins: PinInput[] }): ReactNode {
  const titleOf = useTitles(pins.map(({ itemId }) => itemId ?? ""));
  return lines(pins.map((pin) => `${titleOf(pin.itemId)} at ${pin.position}${during(pin)}`));
}

const yesOrNo = (isOn: boolean): string => (isOn ? "Yes" : "No");

const layoutParts: Part[] = [
  { label: "Inside the sets", path: "where.constraintSets", show: valueText },
  { label: "Rule", path: "where.rule", show: (rule: string) => <code>{rule}</code> },
  { label: "Variables", path: "where.variables", show: valueText },
  { label: "Items left out", path: "where.exclude", show: valueText },
  { label: "Serves", path: "serves", show: (serves: Serving) => servings[serves] },
  { label: "Model", path: "options.model", show: valueText },
  { label: "Market", path: "options.market", show: valueText },
  { label: "Shows seen items", path: "options.includeSeen", show: yesOrNo },
  { label: "Search strategy", path: "options.strategy", show: valueText },
  { label: "Beam width", path: "options.beamWidth", show: valueText },
  { label: "Weights of levels", path: "options.levelWeights", show: valueText },
  { label: "Second stage", path: "options.rescore", show: yesOrNo },
  {
    label: "Order",
    path: "orderBy",
    show: ({ attribute, key, direction }: OrderingInput) =>
      `${attribute}${key ? ` (${key})` : ""}, ${direction === "DESC" ? "highest" : "lowest"} first`,
  },
  {
    label: "Quotas",
    path: "quotas",
    show: (quotas: QuotaInput[]) =>
      lines(
        quotas.map(
          (one) => `${one.count} of every ${one.every} from ${one.constraintSet}${during(one)}`,
        ),
      ),
  },
  { label: "Pins", path: "pins", show: (pins: PinInput[]) => <Pins pins={pins} /> },
  {
    label: "Boosts",
    path: "boosts",
    show: (boosts: BoostInput[]) =>
      lines(
        boosts.map((one) => `${one.rule ?? one.constraintSet}, by ${one.factor}${during(one)}`),
      ),
  },
  {
    label: "Caps",
    path: "caps",
    show: (caps: CapInput[]) =>
      lines(caps.map(({ attribute, most }) => `At most ${most} with one ${attribute}`)),
  },
];

export const parts: Part[] = [
  { label: "Description", path: "description", show: valueText },
  ...layoutParts,
  {
    label: "Arms",
    path: "arms",
    show: (arms: Arm[]) =>
      [...arms.entries()].map(([at, arm]) => (
        <div key={at}>
          <strong>{arm.name}</strong>, weight {arm.weight}
          <div>
            <PartList parts={layoutParts} value={arm} />
          </div>
        </div>
      )),
  },
];
