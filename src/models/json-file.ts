// A model's JSON files. Reading one says where it differs from what is expected.

import { isUtf8 } from "node:buffer";
import { JSONParser } from "@streamparser/json";
import type { ZodType } from "zod";
import { InputError } from "../errors.js";

const entriesPerPiece = 10_000;

export function parseJson<Shape>(bytes: Uint8Array, name: string, shape: ZodType<Shape>): Shape {
  checkUtf8(bytes, name);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw notJson(name, error);
  }
  return checked(json, shape, name);
}

/** For an object with an entry for each item, which may be longer than a string can be. */
export function forEachJsonEntry<Shape>(
  bytes: Uint8Array,
  name: string,
  expected: { whole: string; value: ZodType<Shape> },
  take: (key: string, value: Shape) => void,
): void {
  checkUtf8(bytes, name);
  const parser = new JSONParser({ paths: ["$.*"], keepStack: false });
  parser.onValue = ({ key, value }): void => {
    if (typeof key !== "string") throw new InputError(`${name}: ${expected.whole}.`);
    take(key, checked(value, expected.value, name, [key]));
  };
  try {
    parser.write(bytes);
    if (!parser.isEnded) parser.end();
  } catch (error) {
    throw error instanceof InputError ? error : notJson(name, error);
  }
}

/** The text of a list or an object, in pieces, for the same reason. */
export function* jsonPieces(
  brackets: "[]" | "{}",
  count: number,
  entryAt: (at: number) => string,
): Generator<string> {
  yield brackets[0];
  for (let start = 0; start < count; start += entriesPerPiece) {
    const length = Math.min(entriesPerPiece, count - start);
    yield (start > 0 ? "," : "") + Array.from({ length }, (_, at) => entryAt(start + at)).join();
  }
  yield brackets[1];
}

function checkUtf8(bytes: Uint8Array, name: string): void {
  if (!isUtf8(bytes)) throw new InputError(`${name} is not UTF-8 text. Save it as UTF-8.`);
}

function notJson(name: string, error: unknown): InputError {
  // The message quotes the file, line ends and all.
  return new InputError(`${name} is not JSON: ${(error as Error).message.replace(/\s+/g, " ")}.`);
}

function checked<Shape>(
  json: unknown,
  shape: ZodType<Shape>,
  name: string,
  at: string[] = [],
): Shape {
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const [{ path: inner, message }] = error.issues;
  const path = [...at, ...inner];
  throw new InputError(`${name}${path.length > 0 ? `, at "${path.join(".")}"` : ""}: ${message}.`);
}
