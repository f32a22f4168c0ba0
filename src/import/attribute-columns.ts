// Turns the columns that fill no field into attributes.

import type { PlainValue, Scalar } from "../catalog/inputs.js";
import { InputError } from "../errors.js";
import { AttributeSurvey } from "./attribute-survey.js";
import { meansNothing, readText, wholeNumber } from "./cells.js";
import { dateReader } from "./dates.js";
import { findColumn } from "./mapping.js";
import { numberReader } from "./numbers.js";
import type { ColumnUse, Source } from "./plan.js";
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

  constructor(private readonly source: Source) {
    const { table, mapping, skipped, options } = source;
    const separators = new Map(options.list?.map((text) => parseList(source, text)));
    const taken = new Set(mapping.values());
    table.columns.forEach((column, index) => {
      if (column === "" || taken.has(index) || skipped.has(index)) return;
      const { keyed, separator, isNested } = table.traits?.get(index) ?? {};
      if (isNested) {
        throw new InputError(
          `In ${table.name}, "${column}" holds objects inside a list or an object, which no attribute can. Leave it out with --skip ${keyed?.name ?? column}, or give variants as records of their own, with a parentId.`,
        );
      }
      const [name, key] = [snakeCase(keyed?.name ?? column), keyed?.key];
      const twin = this.columns.find(
        (other) => other.name === name && (key === undefined || (other.key ?? key) === key),
      );
      if (twin) {
        throw new InputError(
          `${table.name} has the columns "${table.columns[twin.index]}" and "${column}", which would both be the attribute ${name}. Rename one.`,
        );
      }
      const survey = new AttributeSurvey(column, name, separator ?? separators.get(index), options);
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

  /** Once every row has been seen. */
  reader(): (row: Row) => AttributePatch {
    const readers = this.columns.map((column) => {
      const { index, survey } = column;
      const read = this.scalarReader(column);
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
        patch.set(
          name,
          key === undefined ? value : { ...(patch.get(name) as object), [key]: value },
        );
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
        return numberReader(table, index, survey.numbers, all);
      }
      case "date-time": {
        const read = dateReader(table, index, survey.dates);
        return (text) => (meansNothing(text) ? undefined : new Date(read(text) ?? 0).toISOString());
      }
    }
  }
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
