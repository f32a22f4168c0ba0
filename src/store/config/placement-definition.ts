// A placement's definition as it is stored: checked, with nulls left out and times as ISO 8601 text.

import { z } from "zod";
import { isRecord, isStorable } from "../validation.js";

const text = z.string().refine(isStorable, "It holds a NUL or half of a surrogate pair");
/** YAML reads an ID such as 123 as a number. */
const id = z.preprocess(
  (given) => (Number.isInteger(given) ? String(given) : given),
  text.min(1).max(256),
);
const count = z.int().min(1).max(10_000);
const time = z
  .union([z.date(), z.iso.datetime({ offset: true }), z.iso.date()])
  .transform((given) => new Date(given).toISOString());
const window = { from: time.optional(), until: time.optional() };
const value = z.union([text, z.number(), z.boolean()]);

/** An object whose keys are names that a shop chose. `z.record` would drop one named __proto__. */
export function byName<Value extends z.ZodType>(
  shape: Value,
): z.ZodType<Record<string, z.output<Value>>> {
  return z
    .preprocess(
      (given) => (isRecord(given) ? new Map(Object.entries(given)) : given),
      z.map(text, shape, "Give an object, with an entry for each name"),
    )
    .transform((entries) => Object.fromEntries(entries));
}

const filter = z.strictObject({
  constraintSets: z.array(id).max(100).optional(),
  rule: text.optional(),
  variables: byName(z.union([value, z.array(value), z.null()])).optional(),
  exclude: z.array(id).max(10_000).optional(),
});

const layout = {
  where: filter.optional(),
  options: z
    .strictObject({
      model: id.optional(),
      includeSeen: z.boolean().optional(),
      strategy: z.enum(["AUTO", "BEAM", "EXHAUSTIVE"]).optional(),
      beamWidth: z.int().optional(),
      levelWeights: z.array(z.number()).optional(),
      rescore: z.boolean().optional(),
      market: id.optional(),
    })
    .optional(),
  serves: z.enum(["RECOMMENDATIONS", "BEST_SELLERS", "OWN_PURCHASES", "NOTHING"]).optional(),
  orderBy: z
    .strictObject({
      attribute: id,
      key: id.optional(),
      direction: z.enum(["ASC", "DESC"]).default("ASC"),
    })
    .optional(),
  quotas: z
    .array(z.strictObject({ constraintSet: id, count, every: count.default(10), ...window }))
    .max(10)
    .optional(),
  pins: z
    .array(z.strictObject({ itemId: id, position: count, ...window }))
    .max(200)
    .optional(),
  boosts: z
    .array(
      z
        .strictObject({
          // A boost with a rule is read with "" here, and may be sent back as it was read.
          constraintSet: z.preprocess((given) => given || undefined, id.optional()),
          rule: text.optional(),
          factor: z.number().min(0.1).max(10),
          ...window,
        })
        .refine(
          ({ constraintSet, rule }) => (constraintSet === undefined) !== (rule === undefined),
          "Give a boost either a set or a rule",
        ),
    )
    .max(10)
    .optional(),
  caps: z
    .array(z.strictObject({ attribute: id, most: count }))
    .max(5)
    .optional(),
};

export const definitionShape = z.strictObject({
  description: text.max(10_000).optional(),
  ...layout,
  arms: z
    .array(z.strictObject({ name: id, weight: z.number().min(0).max(1e6), ...layout }))
    .max(10)
    .optional(),
});

export type Definition = z.output<typeof definitionShape>;
export type Layout = Pick<Definition, keyof typeof layout>;
export type Arm = NonNullable<Definition["arms"]>[number];
export type Quota = NonNullable<Layout["quotas"]>[number];
export type Boost = NonNullable<Layout["boosts"]>[number];
export type Cap = NonNullable<Layout["caps"]>[number];
export type Ordering = NonNullable<Layout["orderBy"]>;
export type Serving = NonNullable<Layout["serves"]>;
export type Window = Pick<Quota, "from" | "until">;

/** Drops null fields, which the API treats as missing. A rule's variable may be null, so those stay. */
export function withoutNulls(given: unknown, field?: string): unknown {
  if (Array.isArray(given)) return given.map((element) => withoutNulls(element));
  if (!isRecord(given) || given instanceof Date) return given;
  const kept = Object.entries(given).filter(([, inner]) => inner != null);
  return Object.fromEntries(
    kept.map(([name, inner]) => [
      name,
      field === "where" && name === "variables" ? inner : withoutNulls(inner, name),
    ]),
  );
}
