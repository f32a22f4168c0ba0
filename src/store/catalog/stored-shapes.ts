// What an import has to keep: the type of each stored attribute, and the variants of each item.

import { groupBy } from "../../group-by.js";
import type { Database } from "../database/database.js";
import type { Attributes } from "../inputs.js";
import { type HeldType, typesHeld } from "./attributes.js";

type Holder = { attributes: Attributes };

/** Each attribute's commonest type. Then "number" if some values are, and "list" if they are in lists. */
export async function storedTypes(db: Database, kind: "items" | "users"): Promise<HeldType[]> {
  if (kind === "users") {
    return prevailing(
      await db.prisma.$queryRaw<Holder[]>`
        SELECT attributes FROM "User" WHERE attributes <> '{}' LIMIT 1000`,
    );
  }
  const held = (await db.prisma.heldType.findMany()) as HeldType[];
  const types: HeldType[] = [];
  for (const [name, ever] of groupBy(held, ({ name }) => name)) {
    if (ever.length === 1) {
      types.push(...ever);
      continue;
    }
    // "HeldType" keeps every type that there ever was, so only the items can tell which is in use now.
    const sample = await db.prisma.$queryRaw<Holder[]>`
      SELECT jsonb_build_object(${name}::text, attributes -> ${name}::text) AS attributes
      FROM "Item" WHERE attributes ? ${name}::text LIMIT 1000`;
    types.push(...prevailing(sample));
  }
  return types;
}

function prevailing(sample: Holder[]): HeldType[] {
  const seen = sample.flatMap((holder) => typesHeld([holder]));
  const byAttribute = groupBy(seen, ({ name, keyed }) => `${keyed} ${name}`);
  return [...byAttribute.values()].flatMap((all) => {
    const byUse = [...groupBy(all, ({ type }) => type).values()]
      .sort((a, b) => b.length - a.length)
      .map(([held]) => held);
    // Some texts look like times, so an attribute that has both counts as text.
    const hasText = byUse.some(({ type }) => type === "text");
    const most = byUse.find(({ type }) => type !== "list" && !(hasText && type === "time"));
    const rest = byUse.filter((held) => held !== most && ["number", "list"].includes(held.type));
    return most ? [most, ...rest] : rest;
  });
}

export interface StoredVariant {
  id: string;
  parentId: string;
  /** Its own or its parent's value of each attribute that was asked for, as text; "" for none. */
  values: string[];
}

/** For those of these items that are variants, the product's ID. */
export async function parentsOf(
  db: Database,
  pagesOfIds: Iterable<string[]>,
): Promise<Map<string, string>> {
  const parents = new Map<string, string>();
  for (const some of pagesOfIds) {
    const rows = await db.prisma.$queryRaw<{ id: string; parentId: string }[]>`
      SELECT v.id, p.id AS "parentId" FROM "Item" v JOIN "Item" p ON p.number = v."parentNumber"
      WHERE v.id = ANY(${some}::text[])`;
    for (const { id, parentId } of rows) parents.set(id, parentId);
  }
  return parents;
}

export function variantsOf(
  db: Database,
  parentIds: string[],
  names: string[],
): Promise<StoredVariant[]> {
  return db.prisma.$queryRaw<StoredVariant[]>`
    SELECT v.id, p.id AS "parentId", ARRAY(
      SELECT coalesce(v.attributes ->> name, p.attributes ->> name, '')
      FROM unnest(${names}::text[]) WITH ORDINALITY asked(name, at) ORDER BY at) AS "values"
    FROM "Item" p JOIN "Item" v ON v."parentNumber" = p.number
    WHERE p.id = ANY(${parentIds}::text[]) ORDER BY v.number`;
}
