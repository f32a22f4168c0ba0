// Turns the rows of an events file into events.

import type { EventInput } from "../catalog/inputs.js";
import { checkEvent } from "../catalog/validation.js";
import { InputError } from "../errors.js";
import { BadRow, meansNothing, quoted, readId, readText } from "./cells.js";
import { dateReader, dateReadings } from "./dates.js";
import { numberReader, numberReadings } from "./numbers.js";
import { fieldUses, refuse, rowsOf, type Source } from "./plan.js";
import { type Reading, ReadingSurvey } from "./readings.js";
import type { Row } from "./table.js";

export const defaultEventType = "view";

/** Gives null for an event with no user, and throws BadRow. */
export type EventReader = (row: Row) => EventInput | null;

/** Takes a pass over the file to learn how it writes numbers and times. */
export async function eventReader(source: Source): Promise<EventReader> {
  const { table, mapping, options, limits } = source;
  const cell = (row: Row, field: string): string => row.cells[mapping.get(field) ?? -1] ?? "";
  const surveys = {
    rating: new ReadingSurvey(numberReadings(options.decimal)),
    value: new ReadingSurvey(numberReadings(options.decimal)),
    occurredAt: new ReadingSurvey(dateReadings(options.dateFormat, true)),
  };
  const mapped = Object.entries(surveys).filter(([field]) => mapping.has(field));
  for await (const rows of mapped.length > 0 ? rowsOf(source, "Reading") : []) {
    for (const row of rows) {
      if (row.fault) continue;
      for (const [field, survey] of mapped) {
        const text = cell(row, field);
        if (!meansNothing(text)) survey.see(text, row.line);
      }
    }
  }

  const cellReader = (field: keyof typeof surveys): ((row: Row) => number | undefined) => {
    const column = mapping.get(field);
    if (column === undefined) return () => undefined;
    const survey = surveys[field];
    const isTime = field === "occurredAt";
    const read: Reading["read"] = isTime
      ? dateReader(table, column, survey)
      : numberReader(table, column, survey, [surveys.rating, surveys.value]);
    const fault = (text: string): string =>
      `${table.columns[column]}: ${quoted(text)} is not a ${isTime ? "time that Espalier can read" : "number"}.`;
    if (survey.readCount === 0 && survey.firstUnread) {
      const { line, text } = survey.firstUnread;
      const fix = isTime
        ? 'Give the form with --date-format (seconds, spreadsheet, or a pattern such as "dd/MM/yyyy HH:mm")'
        : "Write plain numbers";
      throw new InputError(
        `${table.name}:${line}: ${fault(text)} Nor is any other cell of that column. ${fix}, or leave the column out with --map ${field}=`,
      );
    }
    const fix = isTime ? "Write it like 2024-01-31 14:30, or give --date-format." : "Correct it.";
    return (row) => {
      const text = row.cells[column];
      if (meansNothing(text)) return undefined;
      const value = read(text);
      if (value === undefined) throw new BadRow(`${fault(text)} ${fix}`);
      return value;
    };
  };
  const [rating, value, time] = (["rating", "value", "occurredAt"] as const).map(cellReader);
  const columns = fieldUses(source);

  return (row) => {
    if (/^(|nan|null|n\/a|#n\/a|\\n)$/i.test(cell(row, "userId"))) return null;
    const timeMs = time(row);
    const event: EventInput = {
      id: readId(cell(row, "id")) || undefined,
      userId: readId(cell(row, "userId")),
      itemId: readId(cell(row, "itemId")),
      type: readText(cell(row, "type")) || (options.type ?? defaultEventType),
      rating: rating(row),
      value: value(row),
      occurredAt: timeMs === undefined ? undefined : new Date(timeMs),
    };
    refuse(checkEvent(event, limits), columns);
    return event;
  };
}
