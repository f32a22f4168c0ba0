// Turns the rows of an events file into events.

import { InputError } from "../errors.js";
import {
  checkEvent,
  type IncomingEvent,
  isPlaceholder,
  rounded,
} from "../store/events/incoming.js";
import { BadRow, meansNothing, quoted, readId, readText, wholeNumber } from "./cells.js";
import { countsFrom1970, dateReader, dateReadings, isLocalTime } from "./dates.js";
import { numberReader, numberReadings } from "./numbers.js";
import { type Reading, ReadingSurvey } from "./readings.js";
import type { Keying, RowKey } from "./row-ids.js";
import { fieldUses, refuse, type Source } from "./steps.js";
import type { Row } from "./table.js";

export const defaultEventType = "view";
const nobody = /^(|nan|null|n\/a|#n\/a|\\n)$/i;
/** What shops write in an order that has no customer. */
const guest = /^(guest|anonymous|none|-|\(not set\)|0([.,]00?)?)$/i;
/** Counts from 1970 that programs write where they have no time. The last is the year 1. */
const zeroTime = /^(0([.,]0+)?|-1|-62135596800(000)?)$/;
/** GA4 writes this where an event has no order. */
const notSet = /^\(not set\)$/i;

export interface RowEvent extends IncomingEvent {
  line: number;
  /** What the row's ID is made from. A row with no user has none, and is known by its order. */
  key?: RowKey;
  /** What an order line calls its item, beside its SKU. */
  itemName?: string;
  /** True if its whole order was cancelled or refunded. Then it is not stored itself. */
  isUndone?: boolean;
}

/** Gives the reason for a row that is no event, and throws BadRow. */
export type EventReader = (row: Row) => RowEvent | "withoutUser" | "withoutItem";

/** The type of the events whose rows give none. */
export function usualTypeOf({ options, mapping, holdsOrders }: Source): string {
  const isOrders = (holdsOrders || mapping.has("orderId")) && !mapping.has("type");
  return options.type ?? (isOrders ? "purchase" : defaultEventType);
}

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
    const { mapping, amountColumn } = source;
    const fields = ["rating", "quantity", "value", "unitPrice", "occurredAt"];
    this.columns = fields.flatMap((field) => {
      const index = mapping.get(field);
      const ways =
        field === "occurredAt" ? dateReadings(dateFormat, true) : numberReadings(decimal);
      return index === undefined ? [] : { field, index, survey: new ReadingSurvey(ways) };
    });
    if (amountColumn !== undefined && !this.columns.some(({ index }) => index === amountColumn)) {
      const survey = new ReadingSurvey(numberReadings(decimal));
      this.columns.push({ field: "amount", index: amountColumn, survey });
    }
    const { dayColumn: index } = source.table;
    if (index !== undefined)
      this.columns.push({
        field: "day",
        index,
        survey: new ReadingSurvey(dateReadings(dateFormat, true)),
      });
  }

  see({ cells, line, fault, hasNoItem }: Row): void {
    if (fault || hasNoItem) return;
    for (const { field, index, survey } of this.columns) {
      const cell = cells[index];
      if (!meansNothing(cell) && !(field === "occurredAt" && zeroTime.test(cell)))
        survey.see(cell, line);
    }
  }

  /** A day's file may hold only 01/02/2024, and another day's shows which is the month. */
  learnFrom(all: EventSurvey[]): void {
    for (const { field, survey } of this.columns) {
      if (!survey.doubt) continue;
      const alike = all.flatMap(({ columns }) => columns.filter((one) => one.field === field));
      survey.learnFrom(alike.map((one) => one.survey));
    }
  }

  /** True once a cell could be read in two ways. Until then, all readers give the same events. */
  get sawTwoMeanings(): boolean {
    return this.columns.some(({ survey }) => survey.sawTwoMeanings);
  }

  /** The keying that follows from the flags, then those that other flags would have given. */
  get keyings(): Keying[] {
    const { options, mapping, holdsOrders, amountColumn, choices } = this.source;
    const guessed = this.columns.find(({ index }) => index === amountColumn)?.field ?? "";
    const fields = [
      choices.has("value") ? "value" : guessed,
      guessed,
      "quantity",
      "value",
      "unitPrice",
    ];
    const isOrders = holdsOrders && !mapping.has("type");
    const types = [
      options.type ?? (isOrders ? "purchase" : defaultEventType),
      usualTypeOf(this.source),
    ];
    return [...new Set(types)].flatMap((usualType) =>
      [...new Set([...fields, ""])].map((amountField) => ({ amountField, usualType })),
    );
  }

  /** Reads cells as the rows seen so far suggest. Throws if they leave a column in doubt. */
  reader(): EventReader {
    const { table, mapping, options, limits, holdsOrders } = this.source;
    const [id, userId, itemId, type, requestId, orderId, market] = [
      ...["id", "userId", "itemId", "type"],
      ...["requestId", "orderId", "market"],
    ].map((field) => {
      const index = mapping.get(field);
      return ({ cells }: Row): string => (index === undefined ? "" : cells[index]);
    });
    const [rating, quantity, value, unitPrice, time, amount, day] = [
      ...["rating", "quantity", "value"],
      ...["unitPrice", "occurredAt", "amount", "day"],
    ].map((field) => {
      const column = this.columns.find((one) => one.field === field);
      return column && this.cellReader(column);
    });
    const uses = fieldUses(this.source);
    // WooCommerce's orders give every guest the customer 0. Other files may count users from 0.
    const noUser = holdsOrders ? new RegExp(`${nobody.source}|^0([.,]00?)?$`, "i") : nobody;
    const usualType = usualTypeOf(this.source);
    // Where the unit is given, small numbers are no placeholders: they give the events' order.
    const isNoTime = countsFrom1970(options.dateFormat)
      ? (timeMs: number): boolean => timeMs <= 0
      : isPlaceholder;
    const nowMs = Date.now();
    const isLocal = ({ cells }: Row, timeMs: number): boolean =>
      table.hasLocalTimes || isLocalTime(cells[mapping.get("occurredAt") ?? -1], timeMs);
    // An ID is made from what the file says, which no better reader of it can change.
    const asWritten = (row: Row, field: string): string =>
      row.asWritten?.[mapping.get(field) ?? -1] ?? "";
    return (row) => {
      if (row.hasNoItem || (notSet.test(itemId(row)) && !row.isUndone)) return "withoutItem";
      const [user, order] = [userId(row), orderId(row)];
      const hasOrder = order !== "" && order !== "0" && !meansNothing(order) && !notSet.test(order);
      const mayBeUser = !noUser.test(user);
      const hasUser = mayBeUser && !(hasOrder && guest.test(user));
      if (!hasUser && !hasOrder) return "withoutUser";
      const isUndone = hasOrder && row.isUndone;
      const [timeMs, typeText] = [time?.(row), readText(type(row))];
      const numbers: Record<string, number | undefined> = {
        rating: rating?.(row),
        quantity: quantity?.(row),
        value: value?.(row),
        unitPrice: unitPrice?.(row),
        amount: amount?.(row),
      };
      const event: RowEvent = {
        line: row.line,
        id: readId(id(row)) || undefined,
        userId: hasUser ? readId(user) : undefined,
        itemId: readId(itemId(row) || (isUndone ? order : "")),
        type: typeText || usualType,
        requestId: requestId(row) || undefined,
        orderId: hasOrder ? readId(order) : undefined,
        market: notSet.test(market(row)) ? undefined : readText(market(row)) || undefined,
        rating: numbers.rating,
        quantity: numbers.quantity,
        value:
          numbers.value ??
          priceOfAll(
            numbers.unitPrice && numbers.unitPrice * (row.paidShare ?? 1),
            numbers.quantity,
          ),
        occurredAt: timeMs === undefined || isNoTime(timeMs) ? undefined : new Date(timeMs),
        isLocal: (timeMs !== undefined && isLocal(row, timeMs)) || undefined,
        key: undefined,
        rowId: undefined,
        formerRowId: undefined,
        itemName: wholeNumber(row.cells[table.itemNameColumn ?? -1] ?? "") || undefined,
        isUndone,
      };
      refuse(checkEvent(event, limits, nowMs), uses);
      if (!mayBeUser) return event;
      const writtenUser = asWritten(row, "userId");
      event.key = {
        userId: readId(noUser.test(writtenUser) ? user : writtenUser),
        itemId: wholeNumber(asWritten(row, "itemId")) || event.itemId,
        type: typeText,
        timeMs,
        dayMs: day?.(row),
        numbers,
      };
      return event;
    };
  }

  private cellReader({ field, index, survey }: Column): (row: Row) => number | undefined {
    const { table } = this.source;
    const isTime = field === "occurredAt";
    const ofNumbers = this.columns.flatMap((c) =>
      ["occurredAt", "day"].includes(c.field) ? [] : c.survey,
    );
    // These only tell rows apart and are not stored, so no doubt about them stops the import.
    if (field === "amount" || field === "day") {
      const readAny = survey.reader();
      return ({ cells }) => readAny(cells[index]);
    }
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
      if (value === undefined && !(isTime && zeroTime.test(cells[index])))
        throw new BadRow(`${fault(cells[index])} ${fix}`);
      return value;
    };
  }
}

/** A return may have its minus on the price, on the quantity or on both. */
function priceOfAll(unitPrice: number | undefined, quantity = 1): number | undefined {
  if (unitPrice === undefined) return undefined;
  const value = rounded(Math.abs(unitPrice * quantity));
  return (unitPrice < 0 || quantity < 0) && value > 0 ? -value : value;
}
