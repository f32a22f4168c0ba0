// Items and their variants.

import { z } from "zod";
import { has } from "../access/scopes.js";
import { BestItems, type ScoredItem } from "../engine/best-items.js";
import { Bitmap, numbersAfter } from "../engine/bitmap.js";
import { checkLimit } from "../limits.js";
import { filterOf, type ItemFilter } from "../lists/request.js";
import { memoize } from "../memoize.js";
import { idsStartingWith } from "../store/catalog/item-ids.js";
import type { Item } from "../store/catalog/item-types.js";
import { deleteItems, upsertItems } from "../store/catalog/items.js";
import type { Attributes, AttributeValue } from "../store/inputs.js";
import { isRecord } from "../store/validation.js";
import { type Connection, numberKey, type PageArguments, paginate } from "./connection.js";
import { type Context, ifVisible } from "./context.js";
import type { Resolvers } from "./generated/schema.js";
import { listedItemBytes } from "./meter.js";
import { payloadOf, refusalOfSize } from "./payloads.js";

/** The items that pass a filter now, whatever is enforced. */
async function matchingItems(
  { shop, db }: Context,
  where: ItemFilter | null | undefined,
): Promise<Bitmap> {
  const filter = { ...filterOf(where, db.limits), isEnforced: false };
  await shop.read();
  const { constraints } = shop;
  const { items } = constraints.eligible(constraints.bind(filter));
  const excluded = constraints.items.excludedBy(where?.exclude ?? []);
  return excluded.length > 0 ? items.new_difference(new Bitmap(excluded)) : items;
}

async function loadItems({ shop, answer }: Context, numbers: number[]): Promise<Item[]> {
  answer.addLoaded(numbers.length * listedItemBytes);
  answer.throwIfRefused();
  const loaded = await Promise.all(numbers.map((number) => shop.items.load(number)));
  return loaded.filter((item) => item !== undefined);
}

export function pageOfItems(
  context: Context,
  page: PageArguments,
  members: Bitmap,
): Promise<Connection<Item>> {
  const next = (after: number, take: number): number[] => numbersAfter(members, after, take);
  return pageOfNumbers(context, page, next, () => members.size());
}

function pageOfNumbers(
  context: Context,
  page: PageArguments,
  next: (after: number, take: number) => number[],
  count: () => number,
): Promise<Connection<Item>> {
  const read = async (take: number, after = -1): Promise<Item[]> => {
    const numbers = next(after, take);
    const items = await loadItems(context, numbers);
    // What was deleted in the meantime must not make the list seem to end here.
    const missing = numbers.length - items.length;
    return missing > 0 ? [...items, ...(await read(missing, numbers.at(-1)))] : items;
  };
  const keyOf = ({ number }: Item): number => number;
  return paginate(page, context.db.limits, { name: "items", key: numberKey, keyOf, read, count });
}

/** Above that of any title. */
const [scoreOfId, scoreOfWholeId] = [1e6, 2e6];
const mostIdsMatched = 20_000;

/** A variant's ID finds its product. */
async function itemsWithIdsFrom(
  { db, shop }: Context,
  start: string,
  members: Bitmap,
): Promise<Set<number>> {
  const roots = shop.constraints.items.rootsOf(await idsStartingWith(db, start, mostIdsMatched));
  return new Set(roots.filter((item) => members.has(item)));
}

async function pageOfMatches(
  context: Context,
  page: PageArguments,
  members: Bitmap,
  search: string,
  prefix: boolean,
): Promise<Connection<Item>> {
  const byTitle = await context.shop.words.titlesWith(search, members, { prefix });
  const byId = prefix ? await itemsWithIdsFrom(context, search.trim(), members) : new Set<number>();
  const [named] = context.shop.constraints.items.rootsOf([search.trim()]);
  const matches = [
    ...Array.from(byId, (item) => ({ item, score: item === named ? scoreOfWholeId : scoreOfId })),
    ...byTitle.filter(({ item }) => !byId.has(item)),
  ];
  const scores = new Map<number, number>();
  const read = async (take: number, after?: ScoredItem): Promise<Item[]> => {
    const best = new BestItems(take);
    for (const { item, score } of matches) {
      if (!after || score < after.score || (score === after.score && item > after.item))
        best.offer(item, score);
    }
    const found = best.best();
    for (const { item, score } of found) scores.set(item, score);
    const items = await loadItems(
      context,
      found.map(({ item }) => item),
    );
    const missing = found.length - items.length;
    return missing > 0 ? [...items, ...(await read(missing, found.at(-1)))] : items;
  };
  return paginate(page, context.db.limits, {
    name: "search",
    key: z.object({ item: numberKey, score: z.number() }),
    keyOf: ({ number }) => ({ item: number, score: scores.get(number) as number }),
    read,
    count: () => matches.length,
  });
}

/** With no promise where the row came with its attributes, as nearly all do. */
function withAttributes<Value>(
  item: Item,
  { loaders }: Context,
  use: (attributes: Attributes) => Value,
): Value | Promise<Value> {
  const attributes = loaders.itemPart(item, "attributes");
  return attributes instanceof Promise ? attributes.then(use) : use(attributes);
}

function isHidden(name: string, { caller, shop }: Context): boolean {
  return shop.config.privateNames.has(name) && !has(caller, "READ");
}

/** The resolver of a field that gives one attribute, or one of its keys, in the field's type. */
function attributeAs<Value>(convert: (value: AttributeValue) => Value | null) {
  return (
    item: Item,
    { name, key }: { name: string; key?: string | null },
    context: Context,
  ): Value | null | Promise<Value | null> =>
    withAttributes(item, context, (all) => {
      if (!Object.hasOwn(all, name) || isHidden(name, context)) return null;
      const value = all[name];
      if (key == null) return convert(value);
      return isRecord(value) && Object.hasOwn(value, key) ? convert(value[key]) : null;
    });
}

/** One for each read of a row. Its aliases would otherwise all be copied before any is counted. */
const publicCopyOf = memoize((attributes: Attributes, privateNames: ReadonlySet<string>) =>
  Object.fromEntries(Object.entries(attributes).filter(([name]) => !privateNames.has(name))),
);

function readable(attributes: Attributes, { caller, shop }: Context): Attributes {
  const { privateNames } = shop.config;
  if (privateNames.size === 0 || has(caller, "READ")) return attributes;
  return publicCopyOf(attributes, privateNames);
}

export const itemResolvers: Resolvers = {
  Query: {
    item: (_, { id }, context) => ifVisible(context, context.loaders.item.load(id)),
    itemsById(_, { ids }, { loaders, db }) {
      checkLimit("The number of ids", ids.length, db.limits, "first");
      return Promise.all(ids.map((id) => loaders.item.load(id)));
    },
    async items(_, { where, search, prefix, ...page }, context) {
      checkLimit("The length of search", search?.length ?? 0, context.db.limits, "textLength");
      const members = await matchingItems(context, where);
      return search?.trim()
        ? pageOfMatches(context, page, members, search, prefix)
        : pageOfItems(context, page, members);
    },
  },
  Mutation: {
    upsertItems(_, { items, atomic, only }, context) {
      const rows = only ? items.map((row) => ({ ...row, only })) : items;
      return (
        refusalOfSize(context, "items", items) ??
        payloadOf(context, upsertItems(context.db, rows, { atomic }), "items")
      );
    },
    deleteItems: (_, { ids }, context) =>
      refusalOfSize(context, "ids", ids) ?? payloadOf(context, deleteItems(context.db, ids), "ids"),
  },
  Item: {
    title: (item, _, { loaders }) => loaders.itemPart(item, "title"),
    description: (item, _, { loaders }) => loaders.itemPart(item, "description"),
    attributes: (item, _, context) =>
      withAttributes(item, context, (all) => readable(all, context)),
    attribute: attributeAs((value) => value),
    textAttribute: attributeAs((value) => (typeof value === "object" ? null : String(value))),
    numberAttribute: attributeAs((value) => (typeof value === "number" ? value : null)),
    booleanAttribute: attributeAs((value) => (typeof value === "boolean" ? value : null)),
    textsAttribute: attributeAs((value) => (isRecord(value) ? null : [value].flat().map(String))),
    numbersAttribute: attributeAs((value) => {
      const all = [value].flat();
      return all.every((one) => typeof one === "number") ? all : null;
    }),
    parent: async ({ parentNumber }, _, { shop }) =>
      parentNumber === null ? null : ((await shop.items.load(parentNumber)) ?? null),
    async variants({ number }, page, context) {
      const { shop } = context;
      await shop.read();
      const isVisible = (await context.visibility?.()) ?? ((): boolean => true);
      // Not a bitmap, which takes a bit for each item of the catalog.
      const numbers = shop.constraints.items
        .variantsOf(number)
        .filter(isVisible)
        .sort((a, b) => a - b);
      const next = (after: number, take: number): number[] =>
        numbers.filter((one) => one > after).slice(0, take);
      return pageOfNumbers(context, page, next, () => numbers.length);
    },
    async semanticId({ number, parentNumber }, { model: modelId }, { shop }) {
      await shop.read();
      return shop.models.use(modelId, async (model) => {
        if (model?.client.threads.traits.levels === undefined) return null;
        await model.follow();
        const [codes] = await model.client.threads.onFirst("semanticIds", [parentNumber ?? number]);
        return codes.length > 0 ? codes : null;
      });
    },
  },
};
