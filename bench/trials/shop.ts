// What the trials share: a database to run on, a small shop in it, and clients that keep at it.

import { setTimeout } from "node:timers/promises";
import { generateShop, type Shop, type ShopOptions } from "../../src/demo/shop.js";
import type { Server } from "../server.js";

/** DATABASE_URL or ESPALIER_DATA, and any other settings of the processes. */
export type Settings = Record<string, string>;

export function upsertItems(server: Server, items: object[]): Promise<unknown> {
  return server.ask(
    "mutation ($items: [ItemInput!]!) { upsertItems(items: $items, atomic: true) { userErrors { message } } }",
    { items },
  );
}

export function recordEvents(server: Server, events: object[]): Promise<unknown> {
  return server.ask(
    "mutation ($events: [EventInput!]!) { recordEvents(events: $events, atomic: true) { userErrors { message } } }",
    { events },
  );
}

export function upsertSet(server: Server, id: string, input: object): Promise<unknown> {
  return server.ask(
    "mutation ($id: ID!, $input: ConstraintSetInput!) { upsertConstraintSet(id: $id, input: $input) { userErrors { message } } }",
    { id, input },
  );
}

export async function stock(
  server: Server,
  options: ShopOptions = { items: 300, users: 200 },
): Promise<Shop> {
  const shop = generateShop(options);
  for (let from = 0; from < shop.items.length; from += 1000)
    await upsertItems(server, shop.items.slice(from, from + 1000));
  for (let from = 0; from < shop.events.length; from += 5000)
    await recordEvents(server, shop.events.slice(from, from + 5000));
  return shop;
}

export interface Page {
  ids: string[];
  modelId?: string;
  cursor?: string;
}

export async function recommend(server: Server, variables: object): Promise<Page> {
  type Data = {
    nodes: { id: string }[];
    model?: { id: string };
    pageInfo: { hasNextPage: boolean; endCursor: string };
  };
  const {
    recommendations: { nodes, model, pageInfo },
  } = await server.ask<{ recommendations: Data }>(
    `query ($userId: ID, $where: ItemFilter, $options: RecommendationOptions, $first: Int! = 10, $after: String) {
      recommendations(userId: $userId, where: $where, options: $options, first: $first, after: $after) {
        nodes { id } model { id } pageInfo { hasNextPage endCursor } } }`,
    variables,
  );
  return {
    ids: nodes.map(({ id }) => id),
    modelId: model?.id,
    cursor: pageInfo.hasNextPage ? pageInfo.endCursor : undefined,
  };
}

/** Takes what `Server.ask` throws. */
export function isUnavailable({ message }: Error): boolean {
  const codes = message.match(/"code":"\w+"/g) ?? [];
  return codes.length > 0 && codes.every((code) => code === '"code":"UNAVAILABLE"');
}

/** Any other error ends it, and so does a minute of trying. */
export async function retried<Result>(request: () => Promise<Result>): Promise<Result> {
  for (const untilMs = performance.now() + 60_000; ; await setTimeout(50)) {
    try {
      return await request();
    } catch (error) {
      if (!isUnavailable(error as Error) || performance.now() > untilMs) throw error;
    }
  }
}

/** Repeats each of the `loads` for as long as `work` lasts. A failure of any of them is the result. */
export async function during<Result>(
  loads: ((turn: number) => Promise<unknown>)[],
  work: () => Promise<Result>,
): Promise<Result> {
  let isOver = false;
  const running = Promise.allSettled(
    loads.map(async (load) => {
      for (let turn = 0; !isOver; turn++) await load(turn);
    }),
  );
  const result = await work().finally(() => {
    isOver = true;
    return running;
  });
  for (const outcome of await running) if (outcome.status === "rejected") throw outcome.reason;
  return result;
}
