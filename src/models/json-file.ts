// Reads one of an export's JSON files, and says where it differs from what is expected.

import { isUtf8 } from "node:buffer";
import type { ZodType } from "zod";
import { InputError } from "../errors.js";

export function parseJson<Shape>(bytes: Uint8Array, name: string, shape: ZodType<Shape>): Shape {
  if (!isUtf8(bytes)) throw new InputError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    // The message quotes the file, line ends and all.
    const cause = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError(`${name} is not JSON: ${cause}.`);
  }
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`${name}${path.length > 0 ? `, at "${path.join(".")}"` : ""}: ${message}.`);
}
