// Turns the rows of an events file into events.

import type { EventInput } from "../catalog/inputs.js";
import { checkEvent } from "../catalog/validation.js";
import { InputError } from "../errors.js";
import { BadRow, meansNothing, quoted, readId, readText } from "./cells.js";
import { dateReader, dateReadings } from "./dates.js";
import { numberReader, numberReadings } from "./numbers.js";
import { fieldUses, refuse, type Source } from "./plan.js";
import { type Reading, ReadingSurvey } from "./readings.js";
import type { Row } from "./table.js";

export const defaultEventType = "view";
const nobody = /^(|nan|null|n\/a|#n\/a|\\n)$/i;

/** Gives null for an event with no user, and throws BadRow. */
export type EventReader = (row: Row) => EventInput | null;

interface Column {
  field: string;
  index: number;
  survey: ReadingSurvey;
}

/** Learns how a file writes numbers and times. */
export class EventSurvey {
  private readonly columns: Column[];

  constructor(private readonly source: Source) {
    const { decimal, dateFormat } = source.options;
    const readings = {
      rating: numberReadings(decimal),
      value: numberReadings(decimal),
      occurredAt: dateReadings(dateFormat, true),
    };
    this.columns = Object.entries(readings).flatMap(([field, ways]) => {
      const index = source.mapping.get(field);
      return index === undefined ? [] : { field, index, survey: new ReadingSurvey(ways) };
    });
  }

  see({ cells, line, fault }: Row): void {
    if (fault) return;
    for (const { index, survey } of this.columns) {
      if (!meansNothing(cells[index])) survey.see(cells[index], line);
    }
  }

  /** Until this is true, a reader made at any time has given the same events. */
  get sawTwoMeanings(): boolean {
    return this.columns.some(({ survey }) => survey.sawTwoMeanings);
  }

  /** By the rows seen so far. Throws if they leave a column in doubt. */
  reader(): EventReader {
    const { mapping, options, limits, holdsOrders } = this.source;
    const [id, userId, itemId, type, requestId] = [
      "id",
      "userId",
      "itemId",
      "type",
      "requestId",
    ].map((field) => {
      const index = mapping.get(field);
      return ({ cells }: Row): string => (index === undefined ? "" : cells[index]);
    });
    const [rating, value, time] = ["rating", "value", "occurredAt"].map((field) => {
      const column = this.columns.find((one) => one.field === field);
      return column && this.cellReader(column);
    });
    const uses = fieldUses(this.source);
    // WooCommerce's orders give every guest the customer 0. Other files may count users from 0.
    const noUser = holdsOrders ? new RegExp(`${nobody.source}|^0([.,]00?)?$`, "i") : nobody;
    return (row) => {
      if (noUser.test(userId(row))) return null;
      const timeMs = time?.(row);
      const event: EventInput = {
        id: readId(id(row)) || undefined,
        userId: readId(userId(row)),
        itemId: readId(itemId(row)),
        type: readText(type(row)) || (options.type ?? defaultEventType),
        requestId: requestId(row) || undefined,
        rating: rating?.(row),
        value: value?.(row),
        occurredAt: timeMs === undefined ? undefined : new Date(timeMs),
      };
      refuse(checkEvent(event, limits), uses);
      return event;
    };
  }

  private cellReader({ field, index, survey }: Column): (row: Row) => number | undefined {
    const { table } = this.source;
    const isTime = field === "occurredAt";
    const ofNumbers = this.columns.flatMap((c) => (c.field === "occurredAt" ? [] : c.survey));
    const read: Reading["read"] = isTime
      ? dateReader(table, index, survey)
      : numberReader(table, index, survey, ofNumbers);
    const fault = (text: string): string =>
      `${table.columns[index]}: ${quoted(text)} is not a ${isTime ? "time that Espalier can read" : "number"}.`;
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
    return ({ cells }) => {
      if (meansNothing(cells[index])) return undefined;
      const value = read(cells[index]);
      if (value === undefined) throw new BadRow(`${fault(cells[index])} ${fix}`);
      return value;
    };
  }
}
