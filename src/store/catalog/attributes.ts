// How attributes merge, what types they hold, and which of them are an item's words.

import type { ItemContent } from "../../models/learning.js";
import type { Attributes, PlainValue, Scalar } from "../inputs.js";
import { isRecord } from "../validation.js";

/** Null removes a name, and keyed values merge by key. The patch has passed validation. */
export function mergeAttributes(stored: Attributes, patch: unknown): Attributes {
  const merged = new Map<string, unknown>(Object.entries(stored));
  for (const [name, value] of Object.entries(patch ?? {})) {
    if (value === undefined) continue;
    const before = merged.get(name);
    const after = isRecord(value)
      ? mergeAttributes(isRecord(before) ? (before as Attributes) : {}, value)
      : value;
    if (after === null || (isRecord(after) && Object.keys(after).length === 0)) merged.delete(name);
    else merged.set(name, after);
  }
  return Object.fromEntries(merged) as Attributes;
}

const isoTime =
  /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Milliseconds since 1970 of ISO 8601 text, in UTC unless it gives a zone; NaN for other text. */
export function timeOf(text: string): number {
  const parts = isoTime.exec(text);
  if (!parts) return Number.NaN;
  const [, date, day, time = "00:00", zone = "Z"] = parts;
  // Date.parse would read 30 February as a day in March.
  if (new Date(date).getUTCDate() !== Number(day)) return Number.NaN;
  return Date.parse(`${date}T${time}${zone.length === 3 ? `${zone}:00` : zone.toUpperCase()}`);
}

export type ValueType = "number" | "text" | "boolean" | "time" | "list";

export interface HeldType {
  name: string;
  /** True for the type of a value under one of the attribute's keys. */
  keyed: boolean;
  type: ValueType;
}

/** The types that these items' attributes hold, each once. A list also counts as its elements' types. */
export function typesHeld(items: { attributes: Attributes }[]): HeldType[] {
  const held = new Map<string, HeldType>();
  const note = (name: string, keyed: boolean, value: PlainValue): void => {
    const type = typeOf(value);
    held.set(`${keyed} ${type} ${name}`, { name, keyed, type });
    if (Array.isArray(value)) for (const element of value) note(name, keyed, element);
  };
  for (const { attributes } of items) {
    for (const [name, value] of Object.entries(attributes)) {
      if (isRecord(value)) for (const inner of Object.values(value)) note(name, true, inner);
      else note(name, false, value);
    }
  }
  return [...held.values()];
}

function typeOf(value: PlainValue): ValueType {
  if (Array.isArray(value)) return "list";
  if (typeof value !== "string") return typeof value as "number" | "boolean";
  return Number.isNaN(timeOf(value)) ? "text" : "time";
}

/** The address of a picture or a page. Its parts are not words that describe the item. */
const address = /^(https?:\/\/|data:\w+\/)/i;

export function contentOf(item: {
  title: string | null;
  description: string | null;
  attributes: Attributes;
}): ItemContent {
  const isWords = (value: Scalar | object): value is string =>
    typeof value === "string" && Number.isNaN(timeOf(value)) && !address.test(value);
  const texts = Object.entries(item.attributes)
    .map(([name, value]) => [name, [value].flat().filter(isWords)] as const)
    .filter(([, values]) => values.length > 0);
  return {
    title: item.title,
    description: item.description,
    attributes: Object.fromEntries(texts),
  };
}
