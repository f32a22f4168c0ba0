// An attribute's value as the text of a field, and back.

import { isPlainObject } from "es-toolkit/predicate";
import { parsedJson } from "../ui/json";
import { type Reading, readNumber } from "../ui/numbers";
import type { Attribute } from "./use-attributes";

export type ValueType = "text" | "number" | "boolean" | "texts" | "numbers" | "keys";

export const typeNames: Record<ValueType, string> = {
  text: "Text",
  number: "Number",
  boolean: "Yes or no",
  texts: "List of texts",
  numbers: "List of numbers",
  keys: "A value for each key",
};

export function typeOfValue(value: unknown): ValueType {
  if (Array.isArray(value)) return typeof value[0] === "number" ? "numbers" : "texts";
  if (isPlainObject(value)) return "keys";
  return typeof value === "string" ? "text" : (typeof value as "number" | "boolean");
}

/** What other items hold under this name, the likeliest first. A number comes first, since rules cannot compare text with one. */
export function typesOfAttribute({ types, keys }: Attribute): ValueType[] {
  const isList = types.includes("LIST");
  const held: (ValueType | false)[] = [
    keys.length > 0 && "keys",
    types.includes("NUMBER") && (isList ? "numbers" : "number"),
    types.includes("BOOLEAN") && "boolean",
    (types.includes("TEXT") || types.includes("TIME")) && (isList ? "texts" : "text"),
  ];
  return held.filter((type) => type !== false);
}

/** For a new attribute. A code such as 01234 stays text. */
export function guessType(text: string): ValueType {
  if (/^(true|false)$/i.test(text.trim())) return "boolean";
  return /^-?(0|[1-9]\d{0,8})([.,]\d+)?$/.test(text.trim()) ? "number" : "text";
}

export function textOf(value: unknown): string {
  if (Array.isArray(value)) return value.join("\n");
  return isPlainObject(value) ? JSON.stringify(value) : String(value ?? "");
}

export function readValue(type: ValueType, text: string, before?: unknown): Reading<unknown> {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  if (lines.length === 0) return { mistake: "Fill this in." };
  if (type === "text") return { value: text.trim() };
  if (type === "number") return readNumber(text);
  if (type === "texts") return { value: lines };
  if (type === "numbers") {
    const numbers = lines.map(readNumber);
    return numbers.find(({ mistake }) => mistake) ?? { value: numbers.map(({ value }) => value) };
  }
  if (type === "boolean") {
    return /^(true|yes|false|no)$/i.test(text.trim())
      ? { value: /^[ty]/i.test(text.trim()) }
      : { mistake: "Choose yes or no." };
  }
  const value = parsedJson(text);
  if (!isPlainObject(value)) return { mistake: 'Write it like {"de": 3, "fr": 0}.' };
  // The server merges by key, so a key that was taken out must be named.
  const dropped = Object.keys(isPlainObject(before) ? before : {}).map((key) => [key, null]);
  return { value: { ...Object.fromEntries(dropped), ...value } };
}
