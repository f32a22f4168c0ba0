// Reads one of an export's JSON files, and says where it differs from what is expected.

import type { ZodType } from "zod";
import { InputError } from "../errors.js";

export function parseJson<Shape>(bytes: Uint8Array, name: string, shape: ZodType<Shape>): Shape {
  let json: unknown;
  try {
    json = JSON.parse(new TextDecoder().decode(bytes));
  } catch (error) {
    throw new InputError(`${name} is not JSON: ${(error as Error).message}.`);
  }
  const { data, error } = shape.safeParse(json);
  if (!error) return data;
  const [{ path, message }] = error.issues;
  throw new InputError(`${name}${path.length > 0 ? `, at "${path.join(".")}"` : ""}: ${message}.`);
}
