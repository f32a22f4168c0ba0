// How the network sees a history: as steps. A step is a whole order, or one event that is in none.

import { endOfOrder, type Histories } from "../../histories.js";
import type { Asking } from "../../serving.js";

/** What the training's events were like. A model of format 1 has none, and reads only items. */
export interface StepLayout {
  /** The types that the network tells apart, the commonest first. */
  typeNames: string[];
  /** The type that an event outside orders has if its own is not known. Missing if there were none. */
  usualLook?: string;
  hasOrders: boolean;
}

export interface Step {
  items: number[];
  type?: string;
  /** NaN for a recent item, which counts as coming at once. */
  seconds: number;
}

const mostTypes = 8;
/** With fewer, a network cannot learn what a sort of step means. */
const leastSteps = 50;
/**
 * Where the network has seen only orders, this many of a visitor's latest looks stand for a cart. It
 * does not read those of someone who has ordered, whose whole list would turn on one stray view.
 */
const mostLooks = 10;

export function layoutOf(histories: Histories): StepLayout {
  const { types, orders, typeNames } = histories;
  const [steps, looks] = [0, 1].map(() => typeNames.map(() => 0));
  let longOrders = 0;
  for (let event = 0, end = 0; event < types.length; event = end) {
    end = endOfOrder(histories, event);
    steps[types[event]]++;
    if (orders[event] === 0) looks[types[event]]++;
    if (end > event + 1) longOrders++;
  }
  const commonest = (counts: number[]): string[] =>
    [...counts.keys()].sort((a, b) => counts[b] - counts[a]).map((type) => typeNames[type]);
  const hasOrders = longOrders >= leastSteps;
  const hasLooks = !hasOrders || Math.max(...looks) >= leastSteps;
  // A recent item is a view, even where purchases outside orders are commoner.
  const usualLook = looks[typeNames.indexOf("view")] >= leastSteps ? "view" : commonest(looks)[0];
  return {
    typeNames: commonest(steps).slice(0, mostTypes),
    usualLook: hasLooks ? usualLook : undefined,
    hasOrders,
  };
}

export function featureCountOf({ typeNames }: StepLayout): number {
  return typeNames.length + 3;
}

/** A step's type, its size, and the time since the step before it. */
export function featuresOf(
  layout: StepLayout,
  type: string | undefined,
  size: number,
  gapSeconds: number,
): number[] {
  const known = type !== undefined && layout.typeNames.includes(type) ? type : layout.usualLook;
  const gapDays = Math.max(0, gapSeconds / 86_400 || 0);
  return [
    ...layout.typeNames.map((name) => Number(name === known)),
    Math.log(size) / 3,
    Math.min(1, 24 * gapDays),
    Math.log1p(gapDays) / 4,
  ];
}

/** Oldest first. The items of a step and of the cart are sorted, since each is a set. */
export function stepsOf(
  { history, details = [], cart = [] }: Asking,
  layout?: StepLayout,
): { steps: Step[]; cart: number[] } {
  const steps: Step[] = [];
  let looked: number[] = [];
  const first = layout?.hasOrders ? 0 : Math.max(0, history.length - 256);
  for (let at = first, lastOrder: number | undefined; at < history.length; at++) {
    const {
      type,
      order,
      seconds = Number.NaN,
    } = details[at - history.length + details.length] ?? {};
    if (order === undefined && layout && layout.usualLook === undefined) looked.push(history[at]);
    else if (layout?.hasOrders && order !== undefined && order === lastOrder)
      steps[steps.length - 1].items.push(history[at]);
    else {
      steps.push({ items: [history[at]], type, seconds });
      [lastOrder, looked] = [order, []];
    }
  }
  const asSet = (items: number[]): number[] => [...new Set(items)].sort((a, b) => a - b);
  for (const step of steps) if (step.items.length > 1) step.items = asSet(step.items);
  return {
    steps,
    cart: layout?.hasOrders
      ? asSet(cart.length > 0 || steps.length > 0 ? cart : looked.slice(-mostLooks))
      : [],
  };
}
