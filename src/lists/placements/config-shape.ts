// A shop's sets, placements, event types, private attributes and report settings as one document.

import { z } from "zod";
import { byName } from "../../store/config/placement-definition.js";

export const configFormat = 1;

/** YAML reads an ID such as 123 as a number. */
const ids = z.array(z.union([z.string(), z.int().transform(String)])).default([]);
export const configShape = z.strictObject({
  format: z
    .int()
    .max(configFormat, "The file comes from a later Espalier. Upgrade this one")
    .default(configFormat),
  constraintSets: byName(
    z.strictObject({
      description: z.string().optional(),
      rule: z.union([z.string(), z.boolean().transform(String)]).optional(),
      include: ids,
      exclude: ids,
      enforced: z.boolean().default(false),
    }),
  ).default({}),
  placements: byName(z.unknown()).default({}),
  eventTypes: byName(
    z
      .strictObject({
        weight: z.number(),
        hides: z.boolean(),
        lowestLiking: z.number(),
        countsAs: z.enum(["CLICK", "CONVERSION", "NOTHING"]),
      })
      .partial(),
  ).default({}),
  privateAttributes: z.array(z.string()).default([]),
  reports: z.strictObject({ attributionDays: z.int(), timeZone: z.string() }).partial().default({}),
});
export type Config = z.output<typeof configShape>;
