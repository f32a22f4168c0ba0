// Reads the quantities that are stored on products with one variant or none.

import type { Database } from "../database/database.js";
import type { Attributes } from "../inputs.js";

export interface SoleQuantity {
  productId: string;
  /** The product's own, by attribute. */
  quantities: Attributes;
  /** The product's value of each attribute that tells variants apart, as text; "" for none. */
  choices: string[];
  variantId: string | null;
  /** The quantities for which that variant has a value of its own. */
  overridden: string[];
}

export async function readSoleQuantities(
  db: Database,
  pagesOfIds: Iterable<string[]>,
  quantityNames: string[],
  choiceNames: string[],
): Promise<Map<string, SoleQuantity>> {
  const found = new Map<string, SoleQuantity>();
  for (const productIds of pagesOfIds) {
    const rows = await db.prisma.$queryRaw<SoleQuantity[]>`
      SELECT p.id AS "productId", v.id AS "variantId",
        (SELECT jsonb_object_agg(key, value) FROM jsonb_each(p.attributes)
          WHERE key = ANY(${quantityNames}::text[])) AS quantities,
        ARRAY(SELECT coalesce(p.attributes ->> name, '')
          FROM unnest(${choiceNames}::text[]) WITH ORDINALITY asked(name, at) ORDER BY at) AS choices,
        ARRAY(SELECT name FROM unnest(${quantityNames}::text[]) name WHERE v.attributes ? name)
          AS overridden
      FROM "Item" p LEFT JOIN "Item" v ON v."parentNumber" = p.number
      WHERE p.id = ANY(${productIds}::text[])
        AND p.attributes ?| ${quantityNames}::text[]
        AND (SELECT count(*) FROM "Item" WHERE "parentNumber" = p.number) <= 1`;
    for (const row of rows) found.set(row.productId, row);
  }
  return found;
}
