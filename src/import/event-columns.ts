// Finds the time of events where it stands in two columns, and says so where a file's time or type is not read.

import { builtInNameOf } from "../store/events/type-names.js";
import { meansNothing } from "./cells.js";
import { dateReadings } from "./dates.js";
import { nameKey } from "./mapping.js";
import type { Source } from "./steps.js";
import { columnOf, firstRows, rewritten } from "./systems/columns.js";
import type { Row, Table } from "./table.js";

/** A spreadsheet keeps a time of day as a time on its first day. */
const timeOfDay = /^(?:1899-12-3\dT)?(\d\d?:\d\d[\d:.,]*(?: ?[ap]m)?(?:Z| ?[+-]\d\d:?\d\d)?)$/i;

/** Beside "Order Date", "Order Time" is added to it if it is a time of day, and else takes its place. */
export async function withWholeTime(table: Table): Promise<Table> {
  if (table.fieldColumns?.occurredAt) return table;
  const keys = table.columns.map(nameKey);
  for (const [day, key] of keys.entries()) {
    const prefix = /^(event|order|invoice|purchase|sale|transaction|created|)date$/.exec(key)?.[1];
    const time =
      prefix === undefined ? -1 : columnOf(table, `${prefix}timestamp ${prefix}time time`);
    const whole = columnOf(table, "occurredat timestamp datetime");
    if (time < 0 || (whole >= 0 && whole !== time)) continue;
    const cells = (await firstRows(table))
      .map((row) => row.cells[time])
      .filter((cell) => !meansNothing(cell));
    const fieldColumns = { ...table.fieldColumns, occurredAt: table.columns[time] };
    const helping = [...(table.helping ?? []), day];
    if (!cells.some((cell) => timeOfDay.test(cell)))
      return keys[time].endsWith("timestamp") ? { ...table, fieldColumns, dayColumn: day } : table;
    const join = ({ cells }: Row): void => {
      const date = cells[day].replace(/[T ]00:00(:00(\.0+)?)?Z?$/, "");
      const clock =
        meansNothing(cells[time]) || /\d:\d\d/.test(date)
          ? ""
          : (timeOfDay.exec(cells[time])?.[1] ?? cells[time]);
      cells[time] = meansNothing(date)
        ? ""
        : `${date.replace(/^(\d{4})(\d\d)(\d\d)$/, "$1-$2-$3")} ${clock}`.trim();
    };
    return { ...rewritten(table, () => join), fieldColumns, helping, dayColumn: day };
  }
  return table;
}

/** What a user should know of a file whose events get no time, or all the type view. */
export async function notesOnColumns(source: Source, usualType: string): Promise<string[]> {
  const { table, mapping, skipped, options } = source;
  const rows = await firstRows(table);
  const used = new Set([...mapping.values(), ...skipped]);
  const hint = (field: string, fits: (cells: string[], name: string) => boolean): string => {
    const column = table.columns.find((name, index) => {
      const cells = rows.map((row) => row.cells[index]).filter((cell) => !meansNothing(cell));
      return !used.has(index) && cells.length > 0 && fits(cells, name);
    });
    const choice = `${field}=${column ?? "COLUMN"}`;
    const flag = `--map ${/^[\w=]+$/.test(choice) ? choice : `"${choice}"`}`;
    return column
      ? `The column "${column}" looks like it: add ${flag}.`
      : `If a column has it, add ${flag}.`;
  };
  const areTimes = (cells: string[], name: string): boolean => {
    const readings = dateReadings(undefined, /date|time|when|_at$/i.test(name));
    return cells.every((cell) => readings.some(({ read }) => read(cell) !== undefined));
  };
  const areTypes = (cells: string[], name: string): boolean =>
    cells.some(builtInNameOf) || /type|kind|action|activity|behaviou?r/i.test(name);
  const hasType =
    mapping.has("type") || mapping.has("rating") || options.type || usualType !== "view";
  return [
    !mapping.has("occurredAt") &&
      `No column gives the events' time, so they get that of the import, in the file's order. ${hint("occurredAt", areTimes)}`,
    !hasType && `No column gives the events' type, so all are views. ${hint("type", areTypes)}`,
  ].flatMap((note) => (note ? `${table.name}: ${note}` : []));
}
