// Matches a table's columns to fields.

import { didYouMean, InputError } from "../errors.js";
import type { Field } from "./fields.js";
import type { HeaderScore, Table } from "./table.js";

/** Each field that has a column, with that column's index. */
export type Mapping = Map<string, number>;
/** What --map says: a column's name for a field, or "" for no column. */
export type Choices = Map<string, string>;

export function nameKey(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{M}\p{N}]/gu, "");
}

/** Each text is like "id=Handle,title=Name". A comma with no "=" after it is part of a name. */
export function parseChoices(texts: string[], fields: Field[]): Choices {
  const names = fields.map(({ name }) => name);
  const choices: Choices = new Map();
  for (const pair of texts.flatMap((text) => text.split(/,(?=[^,]*=)/))) {
    const [, typed, column] = /^\s*(.*?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? [];
    if (!typed) {
      throw new InputError(`--map ${pair} is not FIELD=COLUMN. Write it like ${names[0]}=Code.`);
    }
    const name = names.find((known) => nameKey(known) === nameKey(typed));
    if (!name) {
      throw new InputError(
        `--map names the field "${typed}", but the fields are ${names.join(", ")}.${didYouMean(typed, names)}`,
      );
    }
    choices.set(name, column);
  }
  return choices;
}

export function headerScore(fields: Field[], choices: Choices): HeaderScore {
  const least = fields.length * fields.filter(({ requiredAs }) => requiredAs).length;
  const score = (names: string[]): number => {
    const keys = new Set(names.filter(Boolean).map(nameKey));
    const found = fields.filter(({ name, tiers }) => {
      const chosen = choices.get(name);
      const known = chosen ? [nameKey(chosen), ...tiers.flat()] : tiers.flat();
      return known.some((key) => keys.has(key));
    });
    const has = (name?: string): boolean => found.some((field) => field.name === name);
    const required = fields.filter(
      ({ name, requiredAs, unless }) => requiredAs && (has(name) || has(unless)),
    );
    return fields.length * required.length + found.filter(({ requiredAs }) => !requiredAs).length;
  };
  return Object.assign(score, { least });
}

export function mapColumns(
  table: Table,
  fields: Field[],
  given: Choices,
  skipped: Set<number>,
): Mapping {
  const choices = new Map([...Object.entries(table.fieldColumns ?? {}), ...given]);
  const chosen: Mapping = new Map();
  for (const [name, column] of choices) {
    if (column) chosen.set(name, findColumn(table, column, "--map"));
  }
  const taken = new Set(chosen.values());
  const mapping: Mapping = new Map();
  for (const field of fields) {
    const index = choices.has(field.name) ? chosen.get(field.name) : guess(table, field, taken);
    if (index !== undefined && skipped.has(index)) {
      if (!field.requiredAs || field.unless) continue;
      throw new InputError(
        `--skip names the column "${table.columns[index]}", which is the ${field.requiredAs}.`,
      );
    }
    if (index !== undefined) mapping.set(field.name, index);
  }
  for (const { name, requiredAs, unless } of fields) {
    if (!requiredAs || mapping.has(name) || (unless && mapping.has(unless))) continue;
    throw new InputError(
      `${table.name} has no ${requiredAs} column. Name it with --map ${name}=COLUMN. ${listColumns(table)}`,
    );
  }
  return mapping;
}

/** The name of an attribute with keys stands for all of its columns. */
export function skippedColumns(table: Table, names: string[]): Set<number> {
  return new Set(
    names.flatMap((name) => {
      const keyed = [...(table.traits ?? [])].filter(
        ([, { keyed }]) => keyed && nameKey(keyed.name) === nameKey(name),
      );
      return keyed.length > 0 ? keyed.map(([index]) => index) : findColumn(table, name, "--skip");
    }),
  );
}

/** The column that a flag names: as it is spelled, or else whatever its case and spacing. */
export function findColumn(table: Table, name: string, flag: string): number {
  const exact = indicesWhere(table, (column) => column === name);
  const isNamed = (column: string, index: number): boolean =>
    [column, table.traits?.get(index)?.header ?? column].map(nameKey).includes(nameKey(name));
  const found = exact.length > 0 ? exact : indicesWhere(table, isNamed);
  if (found.length === 1) return found[0];
  throw new InputError(
    found.length === 0
      ? `${flag} names the column "${name}", which ${table.name} does not have.${didYouMean(name, table.columns)} ${listColumns(table)}`
      : `${flag} names the column "${name}", and ${table.name} has ${found.length} of that name. Rename all but one.`,
  );
}

function guess(table: Table, field: Field, taken: Set<number>): number | undefined {
  for (const tier of field.tiers) {
    const found = indicesWhere(table, (c) => tier.includes(nameKey(c))).filter(
      (i) => !taken.has(i),
    );
    if (found.length === 1) return found[0];
    if (found.length === 0) continue;
    const names = found.map((index) => table.columns[index]);
    const choice = `${field.name}=${names[0]}`;
    throw new InputError(
      new Set(names).size === 1
        ? `${table.name} has ${found.length} columns named "${names[0]}". Rename all but one.`
        : `${table.name} has more than one column that could be ${field.name}: "${names.join('" and "')}". Choose with --map, such as --map ${/^[\w=]+$/.test(choice) ? choice : `"${choice}"`}.`,
    );
  }
  return undefined;
}

function indicesWhere(
  { columns }: Table,
  matches: (name: string, index: number) => boolean,
): number[] {
  return columns.flatMap((name, index) => (name !== "" && matches(name, index) ? index : []));
}

function listColumns({ columns, headerLine }: Table): string {
  const names = columns.filter(Boolean);
  const shown = names.slice(0, 20).map((name) => JSON.stringify(name.slice(0, 60)));
  const rest = names.length > shown.length ? ` and ${names.length - shown.length} more` : "";
  const whose =
    headerLine === undefined ? "Its records have" : `The header on line ${headerLine} has`;
  return `${whose} ${shown.join(", ")}${rest}.`;
}
