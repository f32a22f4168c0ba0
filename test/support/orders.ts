// A small shop with planted orders: items come in kits of four, and each customer has a staple.

import { upsertItems } from "../../src/store/catalog/items.js";
import { recordEvents } from "../../src/store/events/record.js";
import { Random } from "../../src/tensor/random.js";

export const range = (length) => [...Array(length).keys()];
const [kitCount, stapleCount, userCount] = [15, 20, 60];
export const kitOf = (kit) => [..."abcd"].map((part) => `kit-${kit}-${part}`);
export const stapleOf = (user) => `staple-${user % stapleCount}`;
const ids = [...range(kitCount).flatMap(kitOf), ...range(stapleCount).map(stapleOf)];

/** An order holds its customer's staple and three parts of any kit. The last one was an hour ago. */
export function plantedShop(orderCount) {
  const [random, nowMs] = [new Random(1), Date.now()];
  const events = range(orderCount).flatMap((order) => {
    const [user, kit] = [random.below(userCount), kitOf(random.below(kitCount))];
    const lines = [...Array.from(random.sample(4, 3), (part) => kit[part]), stapleOf(user)];
    return lines.map((itemId) => ({
      userId: `user-${user}`,
      itemId,
      type: "purchase",
      orderId: `order-${order}`,
      occurredAt: new Date(nowMs - (orderCount - order) * 3_600_000),
    }));
  });
  // The titles give nothing away.
  const word = () => `word${random.below(30)}`;
  return { items: ids.map((id) => ({ id, title: `${word()} ${word()}` })), events };
}

export async function stock(db, { items, events }) {
  await upsertItems(db, items);
  await recordEvents(db, events);
}

/** The IDs and the sources of a list, such as `popular(first: 3)`. */
export async function listOf(api, field) {
  const { list } = await api.ask(`{ list: ${field} { edges { source score node { id } } } }`);
  return {
    ids: list.edges.map(({ node }) => node.id),
    scores: list.edges.map(({ score }) => score),
    sources: [...new Set(list.edges.map(({ source }) => source))],
  };
}
