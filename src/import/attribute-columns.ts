// Turns the columns that fill no field into attributes.

import { InputError } from "../errors.js";
import type { HeldType } from "../store/catalog/attributes.js";
import type { PlainValue, Scalar } from "../store/inputs.js";
import { AttributeSurvey, type ScalarType, type Settled, scalarTypes } from "./attribute-survey.js";
import { BadRow, meansNothing, quoted, readText, wholeNumber } from "./cells.js";
import { dateReader } from "./dates.js";
import { findColumn } from "./mapping.js";
import { numberReader } from "./numbers.js";
import type { ColumnUse, Source } from "./steps.js";
import type { Row } from "./table.js";

/** Null removes a stored value. */
export type AttributePatch = Record<string, PlainValue | Record<string, PlainValue | null> | null>;

interface Column {
  index: number;
  name: string;
  key?: string;
  survey: AttributeSurvey;
}

export function snakeCase(column: string): string {
  const words = column
    .normalize("NFC")
    .replace(/([\p{Ll}\p{N}])(\p{Lu}\p{Ll})/gu, "$1 $2")
    .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join("_") ?? column;
}

export class AttributeColumns {
  private readonly columns: Column[] = [];

  constructor(
    private readonly source: Source,
    stored: HeldType[],
  ) {
    const { table, mapping, skipped, options } = source;
    const separators = new Map(options.list?.map((text) => parseList(source, text)));
    const types = parseTypes(source);
    const taken = new Set([...mapping.values(), ...(table.helping ?? [])]);
    table.columns.forEach((column, index) => {
      if (column === "" || taken.has(index) || skipped.has(index)) return;
      const traits = table.traits?.get(index) ?? {};
      const { keyed, separator, isNested, isOption, attribute, header } = traits;
      if (isNested) {
        throw new InputError(
          `In ${table.name}, "${column}" holds objects inside a list or an object, which no attribute can. Leave it out with --skip ${keyed?.name ?? column}, or give variants as records of their own, with a parentId.`,
        );
      }
      // Rules may name an attribute that is stored under its translated header.
      const own = header && stored.find((one) => one.name === snakeCase(header))?.name;
      const [name, key] = [own ?? attribute ?? snakeCase(keyed?.name ?? column), keyed?.key];
      const twin = this.columns.find(
        (other) => other.name === name && (key === undefined || (other.key ?? key) === key),
      );
      if (twin) {
        throw new InputError(
          `${table.name} has the columns "${table.columns[twin.index]}" and "${column}", which would both be the attribute ${name}. Rename one.`,
        );
      }
      const type = types.get(index) ?? traits.type;
      const held = stored.filter((one) => one.name === name && one.keyed === (key !== undefined));
      const settled = type ? { type } : asStored(held, isOption);
      const between = separator ?? separators.get(index);
      const survey = new AttributeSurvey(column, name, between, settled, options);
      this.columns.push({ index, name, key, survey });
    });
  }

  see({ cells, line }: Row): void {
    for (const { index, survey } of this.columns) survey.see(cells[index], line);
  }

  uses(): ColumnUse[] {
    return this.columns.map(({ index, name, key, survey: { type, separator, note } }) => ({
      column: this.source.table.columns[index],
      target: key === undefined ? name : `${name}['${key}']`,
      type: separator === undefined ? type : `list of ${type}`,
      note,
    }));
  }

  /** Call this once every row has been seen, since the columns' types depend on all of them. */
  reader(): (row: Row) => AttributePatch {
    const readers = this.columns.map((column) => {
      const { index, survey } = column;
      const readScalar = this.scalarReader(column);
      const read = (text: string): Scalar | undefined => {
        // "None" may be a real text, but MySQL's zero date never is.
        if (meansNothing(text) && (survey.type !== "text" || text.startsWith("0000-")))
          return undefined;
        const value = readScalar(text);
        if (value !== undefined) return value;
        const { type, settled } = survey;
        if (settled.takesText) return readText(text);
        const why = settled.isStored
          ? `, as the stored values are. Correct it, or change the attribute's type with ${survey.typeFlag("text")}`
          : ". Correct it";
        throw new BadRow(
          `${this.source.table.columns[index]}: ${quoted(text)} is not a ${type}${why}.`,
        );
      };
      return ({ cells }: Row): PlainValue | null => {
        const values = survey.split(cells[index]).flatMap((text) => read(text) ?? []);
        if (values.length === 0) return null;
        return survey.separator === undefined ? values[0] : values;
      };
    });
    return (row) => {
      const patch = new Map<string, AttributePatch[string]>();
      this.columns.forEach(({ name, key }, at) => {
        const value = readers[at](row);
        const otherKeys = patch.get(name) as object;
        patch.set(name, key === undefined ? value : { ...otherKeys, [key]: value });
      });
      return Object.fromEntries(patch);
    };
  }

  private scalarReader({ index, survey }: Column): (text: string) => Scalar | undefined {
    const { table } = this.source;
    switch (survey.type) {
      case "text":
        return survey.holdsIds ? wholeNumber : readText;
      case "boolean":
        return (text) => survey.readBoolean(text);
      case "number": {
        const all = this.columns.flatMap((c) =>
          c.survey.type === "number" ? c.survey.numbers : [],
        );
        const read = numberReader(table, index, survey.numbers, all);
        return (text) => (survey.suitsNumbers(text) ? read(text) : undefined);
      }
      case "date-time": {
        const read = dateReader(table, index, survey.dates);
        return (text) => {
          const timeMs = read(text);
          return timeMs === undefined ? undefined : new Date(timeMs).toISOString();
        };
      }
    }
  }
}

/** A rule compares values of one type, so one odd cell must not change that of every row. */
function asStored(held: HeldType[], isOption = false): Settled {
  const types = held.map(({ type }) => (type === "time" ? "date-time" : type));
  if (types.length === 0) return {};
  return {
    // An option's sizes stay numbers for the rules that compare them, however many words join them.
    type: isOption && types.includes("number") ? "number" : types.find((type) => type !== "list"),
    takesText: isOption,
    isList: types.includes("list"),
    isStored: true,
  };
}

/** --type is like "Stock=text,Zip=text". */
function parseTypes({ table, options }: Source): Map<number, ScalarType> {
  const pairs = options.type?.split(/(?<==[^,=]*),/) ?? [];
  return new Map(
    pairs.map((pair) => {
      const [, name, given] = /^\s*(.+?)\s*=\s*(.*?)\s*$/s.exec(pair) ?? [];
      const type = scalarTypes.find((known) => known === given);
      if (type) return [findColumn(table, name, "--type"), type];
      throw new InputError(
        `--type ${pair} is not COLUMN=TYPE. Write it like Stock=text, with one of ${scalarTypes.join(", ")}.`,
      );
    }),
  );
}

/** "Tags=," is the column Tags with commas between its values, and so is "Tags". */
function parseList({ table, mapping }: Source, text: string): [number, string] {
  const [, name, separator] = /^(.*?)(?:=(.*))?$/s.exec(text) ?? [];
  const index = findColumn(table, name.trim(), "--list");
  const field = [...mapping].find(([, column]) => column === index)?.[0];
  if (field) {
    throw new InputError(
      `--list names the column "${name}", which is the ${field} and cannot be a list. Name an attribute's column.`,
    );
  }
  return [index, separator || ","];
}
