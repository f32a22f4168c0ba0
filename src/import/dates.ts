// Reads dates and times as people and programs write them, as milliseconds since 1970.

import { DateTime, Info } from "luxon";
import { InputError } from "../errors.js";
import { timeOf } from "../store/catalog/attributes.js";
import { quoted } from "./cells.js";
import type { Reading, ReadingSurvey } from "./readings.js";
import type { Table } from "./table.js";

type Order = "day-first" | "month-first" | "year-first";
type Parts = [year: string, month: string, day: string];

const orders: Order[] = ["day-first", "month-first", "year-first"];
const dayMs = 86_400_000;
const units = new Map<string, (count: number) => number>([
  ["seconds", (count) => count * 1000],
  ["milliseconds", (count) => count],
  // Day 25569 is 1 January 1970. A day's fraction is rarely written finer than a second.
  ["spreadsheet", (count) => Math.round(((count - 25569) * dayMs) / 1000) * 1000],
]);
const months = Info.months("long", { locale: "en-US" }).map((name) => name.toLowerCase());
const clock =
  /(?:T|,? +(?:at )?)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([ap]m)? ?(?:Z|UTC|GMT)? ?([+-]\d\d(?::?\d\d)?)?$/i;

/** `format` is what --date-format says. With `epochs`, a bare number may be a time too. */
export function dateReadings(format: string | undefined, epochs: boolean): Reading[] {
  // Each order is asked about a cell in turn, and most cells mean the same in all of them.
  let last: { text: string; time?: number } | undefined;
  const inAnyOrder = (text: string): number | undefined => {
    if (last?.text !== text) {
      last = { text, time: finite(timeOf(text)) ?? (epochs ? readEpoch(text) : undefined) };
    }
    return last.time;
  };
  const inOrder = (name: Order): Reading => ({
    name,
    read: (text) => inAnyOrder(text) ?? readWritten(text, name),
  });
  if (format === undefined) return orders.map(inOrder);
  const order = orderOf(format);
  if (order) return [inOrder(order)];
  const inUnit = unitReader(format);
  // A unit would make a time of any number.
  if (inUnit && !epochs) return orders.map(inOrder);
  const read = inUnit ?? patternReader(format);
  return [{ name: format, read: (text) => read(text) ?? finite(timeOf(text)) }];
}

export function countsFrom1970(format: string | undefined): boolean {
  return format === "seconds" || format === "milliseconds";
}

/** False for a cell that names its zone, or counts from 1970, unless it is midnight and so may be just a day. */
export function isLocalTime(text: string, timeMs: number): boolean {
  if (timeMs % dayMs === 0) return true;
  const isCount = /^(\d{9,11}|\d{13}|\d{15,})([.,]\d+)?$|^\d[.,]\d+e/i.test(text);
  return !isCount && !/:\d\d.*(Z|UTC|GMT|[+-]\d\d)/i.test(text);
}

export function dateReader(table: Table, column: number, survey: ReadingSurvey): Reading["read"] {
  const { doubt } = survey;
  if (!doubt) return survey.reader();
  const [first, second] = doubt.between.map(({ name, read }) => {
    const day = new Date(read(doubt.text) ?? 0).toISOString().slice(0, 10);
    return `${day} with --date-format ${name}`;
  });
  throw new InputError(
    `${table.name}:${doubt.line}: ${quoted(doubt.text)} in the column "${table.columns[column]}" is ${first} and ${second}. Add the one that is meant.`,
  );
}

/** A pattern that only gives the order, such as DD/MM/YYYY, admits any time of day after it. */
function orderOf(format: string): Order | undefined {
  if (/^(dd?\Wmm?\Wy+|dmy)$/i.test(format)) return "day-first";
  if (/^(mm?\Wdd?\Wy+|mdy)$/i.test(format)) return "month-first";
  if (/^(y+\Wmm?\Wdd?|ymd)$/i.test(format)) return "year-first";
  return orders.find((order) => order === format);
}

function unitReader(format: string): Reading["read"] | undefined {
  const toMs = units.get(format);
  if (!toMs) return undefined;
  return (text) =>
    /^-?\d+([.,]\d+)?$/.test(text)
      ? finite(new Date(Math.round(toMs(Number(text.replace(",", "."))))).getTime())
      : undefined;
}

function patternReader(format: string): Reading["read"] {
  const pattern = format.replace(/YY|DD/g, (token) => token.toLowerCase());
  if (!/yy/.test(pattern) || !/M/.test(pattern) || !/d/.test(pattern)) {
    throw new InputError(
      `--date-format ${format} is not known. Use ${[...orders, ...units.keys()].join(", ")}, or a pattern with yyyy, MM and dd, such as "dd/MM/yyyy HH:mm".`,
    );
  }
  const options = { locale: "en-US", zone: "utc" };
  const parser = DateTime.buildFormatParser(pattern, options);
  return (text) => finite(DateTime.fromFormatParser(text, parser, options).toMillis());
}

/** The size of the number gives its unit, for any time from 1973 on. */
function readEpoch(text: string): number | undefined {
  if (!/^\d+([.,]\d+)?(e\+?\d+)?$/i.test(text)) return undefined;
  const compact = /^((?:19|20)\d\d)(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?)?$/.exec(text);
  if (compact) {
    const [, year, month, day, hour = "00", minute = "00", second = "00"] = compact;
    const time = finite(timeOf(`${year}-${month}-${day}T${hour}:${minute}:${second}`));
    if (time !== undefined) return time;
  }
  // A spreadsheet shows 1.70041E+12 for a long number, and saves it so, less its last digits.
  if (/^\d[.,]\d{1,5}e/i.test(text)) return undefined;
  const count = Number(text.replace(",", "."));
  for (const perSecond of [1, 1e3, 1e6, 1e9]) {
    const seconds = count / perSecond;
    if (seconds >= 1e8 && seconds < 1e10) return Math.round(seconds * 1000);
  }
  return undefined;
}

function readWritten(cell: string, order: Order): number | undefined {
  if (cell.length > 100) return undefined;
  let text = cell.normalize("NFKC");
  let time = clock.exec(text);
  if (!time && text.includes(":")) {
    text = withClockLast(text);
    time = clock.exec(text);
  }
  const parts = splitDate(text.slice(0, time?.index), order);
  if (!parts) return undefined;
  const [, hours = "0", minute = "00", second = "00", fraction = "0", half, zone = "Z"] =
    time ?? [];
  if (half && Number(hours) > 12) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : hours;
  const [year, month, day] = parts;
  const century = year.length > 2 ? "" : Number(year) < 69 ? "20" : "19";
  const date = `${century}${year}-${pad(month)}-${pad(day)}`;
  return finite(timeOf(`${date}T${pad(hour)}:${minute}:${second}.${fraction}${zone}`));
}

function withClockLast(text: string): string {
  return (
    text
      // JavaScript, Java and Go name the zone after its offset.
      .replace(/(Z|[+-]\d\d:?\d\d)(?: \(.+\)|\[.+\]| [A-Z]{3,5})$/, "$1")
      // The date command, C and Java put the year last.
      .replace(/^(.+?)( \d\d?:\d\d.*)( \d{4})$/, "$1$3$2")
  );
}

function splitDate(text: string, order: Order): Parts | undefined {
  const [, a, mark, b, c] = /^(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)$/.exec(text) ?? [];
  if (!a) return splitNamedMonth(text);
  if (a.length === 4) return [a, b, c];
  // 1.2.10 is a version, and 8-10-12 a range of sizes.
  if (c.length < 4 && mark !== "/" && text.length < 8) return undefined;
  if (order === "year-first") return a.length === 2 && c.length < 4 ? [a, b, c] : undefined;
  if (c.length === 1) return undefined;
  // No country writes the month first with points.
  return order === "day-first" || mark === "." ? [c, b, a] : [c, a, b];
}

/** Such as 31 Jan 2024, 31-Jan-24 or Wednesday, January 31st, 2024. */
function splitNamedMonth(text: string): Parts | undefined {
  const words = text
    .toLowerCase()
    .replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /, "")
    .split(/[ ,./-]+/);
  if (words.length !== 3) return undefined;
  const [name, ordinal] = /^\d/.test(words[0]) ? [words[1], words[0]] : words;
  const month = name.length >= 3 ? months.findIndex((full) => full.startsWith(name)) + 1 : 0;
  const day = /^(\d\d?)(?:st|nd|rd|th)?$/.exec(ordinal)?.[1];
  return month && day && /^(\d\d){1,2}$/.test(words[2]) ? [words[2], `${month}`, day] : undefined;
}

function pad(part: string | number): string {
  return `${part}`.padStart(2, "0");
}

function finite(time: number): number | undefined {
  return Number.isNaN(time) ? undefined : time;
}
