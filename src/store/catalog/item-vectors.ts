// The vectors that a shop gives its items. They have a table of their own, since only models read them.

import { hash } from "node:crypto";
import type { ItemContent } from "../../models/learning.js";
import type { Database } from "../database/database.js";
import { contentOf } from "./attributes.js";
import type { Item } from "./item-types.js";

/** Kept with the item, so that a write can tell an unchanged vector without reading it. */
export function hashOfVector(vector: readonly number[] | null): string | null {
  return vector && hash("sha1", Buffer.from(Float32Array.from(vector).buffer), "base64url");
}

export async function contentsOf(db: Database, items: Item[]): Promise<ItemContent[]> {
  const numbers = items.flatMap(({ number, vectorHash }) => (vectorHash ? number : []));
  const rows =
    numbers.length === 0
      ? []
      : await db.prisma.$queryRaw<{ number: number; vector: number[] }[]>`
    SELECT number, to_json(vector) AS vector FROM "ItemVector" WHERE number = ANY(${numbers}::int[])`;
  const vectors = new Map(rows.map(({ number, vector }) => [number, Float32Array.from(vector)]));
  return items.map((item) => {
    const vector = vectors.get(item.number);
    return vector ? { ...contentOf(item), vector } : contentOf(item);
  });
}
