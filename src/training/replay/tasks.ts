// The questions that a shop has about an order before it is placed.

import type { Histories } from "../../models/histories.js";
import type { Basket } from "./timeline.js";

export const tasks = ["next order", "discovery", "cart", "together", "trending"] as const;
export type Task = (typeof tasks)[number];

/** Items are rows of the training data. */
export interface Question {
  task: Task;
  basket: Basket;
  /** Whether the list is for the basket's user, with the events before it. */
  isPersonal: boolean;
  cart: number[];
  /** What was looked at just now, though no event says so. */
  recent: number[];
  /** What the list leaves out. */
  masked: Set<number>;
  wanted: Set<number>;
}

const [leastCartOrder, mostCart] = [4, 5];

/** Those of the five that this basket can answer. */
export function questionsAbout({ items }: Histories, basket: Basket): Question[] {
  const lines = [...new Set(items.subarray(basket.event, basket.end))];
  const ask = (
    task: Task,
    isPersonal: boolean,
    cart: number[],
    masked = new Set(cart),
  ): Question => ({
    task,
    basket,
    isPersonal,
    cart,
    recent: [],
    masked,
    wanted: new Set(lines.filter((row) => !masked.has(row))),
  });
  const questions: Question[] = [];
  if (basket.event > basket.start) {
    const seen = new Set(items.subarray(basket.start, basket.event));
    questions.push(ask("next order", true, []), ask("discovery", true, [], seen));
  }
  if (lines.length >= leastCartOrder)
    questions.push(ask("cart", true, lines.slice(0, Math.min(mostCart, lines.length >> 1))));
  questions.push(ask("together", false, lines.slice(0, 1)), ask("trending", false, []));
  return questions.filter(({ wanted }) => wanted.size > 0);
}

/** All the wanted items count alike, and the ideal list is cut at the same length. */
export function figuresOf(
  list: ArrayLike<number>,
  wanted: ReadonlySet<number>,
  cutoff = 10,
): { recall: number; ndcg: number } {
  let [hits, gain, ideal] = [0, 0, 0];
  for (let at = 0; at < cutoff; at++) {
    if (at < wanted.size) ideal += 1 / Math.log2(at + 2);
    if (!wanted.has(list[at])) continue;
    hits++;
    gain += 1 / Math.log2(at + 2);
  }
  return { recall: hits / wanted.size, ndcg: gain / ideal };
}
