// How a kind of model declares its settings: each one's type, range, default and meaning together.

import { z } from "zod";
import { didYouMean, InputError } from "../errors.js";

export interface Setting<Value> {
  schema: z.ZodType<Value>;
  /** Completes "It must be ...". */
  expected: string;
  meaning: string;
  /** The default, as the help shows it. */
  usual: string;
}

export type SettingsOf<Table> = {
  [Name in keyof Table]: Table[Name] extends Setting<infer Value> ? Value : never;
};

/** With every default that depends on the data filled in. */
export type Resolved<Settings> = { [Name in keyof Settings]-?: NonNullable<Settings[Name]> };

class ValueType<Value extends string | number | boolean> {
  constructor(
    private readonly schema: z.ZodType<Value>,
    private readonly expected: string,
  ) {}

  default(value: Value, meaning: string): Setting<Value> {
    const schema = this.schema.optional().transform((given) => given ?? value);
    return { schema, expected: this.expected, meaning, usual: value === "" ? "none" : `${value}` };
  }

  /** A setting whose default depends on the data. `usual` says how, in words. */
  derived(usual: string, meaning: string): Setting<Value | undefined> {
    return { schema: this.schema.optional(), expected: this.expected, meaning, usual };
  }
}

/** `--set name=value` gives strings. */
function toNumber(value: unknown): unknown {
  return typeof value === "string" && value.trim() !== "" ? Number(value) : value;
}

export function integer(least: number, most: number): ValueType<number> {
  const schema = z.preprocess(toNumber, z.int().min(least).max(most));
  return new ValueType(schema, `a whole number from ${least} to ${most}`);
}

export function number(least: number, most: number): ValueType<number> {
  const schema = z.preprocess(toNumber, z.number().min(least).max(most));
  return new ValueType(schema, `a number from ${least} to ${most}`);
}

export function choice<const Name extends string>(...names: Name[]): ValueType<Name> {
  return new ValueType<Name>(z.enum(names), `one of ${names.join(", ")}`);
}

export function flag(): ValueType<boolean> {
  return new ValueType(z.union([z.boolean(), z.stringbool()]), "true or false");
}

export function sizes(): ValueType<string> {
  const schema = z.coerce.string<string>().regex(/^[1-9]\d{0,5}(, ?[1-9]\d{0,5}){0,7}$/);
  return new ValueType(schema, "1 to 8 whole numbers with commas, as in 600,200,600");
}

export function text(): ValueType<string> {
  return new ValueType(z.string(), "text");
}

export function readSettings<Table extends Record<string, Setting<unknown>>>(
  table: Table,
  input: Record<string, unknown>,
  owner = "The model",
): SettingsOf<Table> {
  const names = Object.keys(table);
  const unknown = Object.keys(input).find((name) => !names.includes(name));
  if (unknown !== undefined) {
    const fix = didYouMean(unknown, names) || ` Use one of: ${names.join(", ")}.`;
    throw new InputError(`${owner} has no setting "${unknown}".${fix}`);
  }
  const entries = Object.entries(table).map(([name, { schema, expected }]) => {
    const { data, error } = schema.safeParse(input[name]);
    if (!error) return [name, data];
    throw new InputError(
      `The setting "${name}" must be ${expected}, not ${JSON.stringify(input[name])}.`,
    );
  });
  return Object.fromEntries(entries);
}

export function checkHeads<Settings extends { width?: number; heads: number }>(
  settings: Settings,
): Settings {
  if ((settings.width ?? 0) % settings.heads === 0) return settings;
  throw new InputError(
    `The setting "width" (${settings.width}) must be a multiple of "heads" (${settings.heads}).`,
  );
}

export const seedSetting = integer(0, 2 ** 31 - 1).default(1, "Fixes every random choice.");

export const rankerSetting = flag().default(
  true,
  "Fits a ranker, which adds the live counts and other sources to the model's candidates.",
);

/** The settings that the generative model and NOVA-BERT share, as both learn item vectors. */
export const loopSettings = {
  seed: seedSetting,
  learningRate: number(1e-6, 1e6).derived("0.256 / width", "The rate until validation stalls."),
  itemRateFactor: number(0, 1_000).default(2, "Times the rate, for the items' learned vectors."),
  weightDecay: number(0, 10).default(0.05, "Of matrices and learned vectors."),
  negatives: integer(1, 16_384).default(1_024, "Items that a step compares each example with."),
  temperature: number(0.001, 10).default(0.1, "Divides the cosine."),
};
