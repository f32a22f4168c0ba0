// Checks rows before they are written, so that one bad row never fails its whole batch.

import { IANAZone } from "luxon";
import { type Limits, pastLimit } from "../limits.js";
import type { ItemInput, PlainValue, Problem, UserInput } from "./inputs.js";

type Path = Problem["path"];

// An attribute's name goes into an index, whose entries PostgreSQL limits to about 2,700 bytes.
const longestName = 256;
const longestVector = 4096;

/** PostgreSQL stores neither NUL nor half of a surrogate pair. */
export function isStorable(text: string): boolean {
  return !text.includes("\0") && text.isWellFormed();
}

export function invalid(path: Path, message: string): Problem {
  return { code: "INVALID", path, message };
}

export function notFound(path: Path, message: string): Problem {
  return { code: "NOT_FOUND", path, message };
}

export function checkSize(
  path: Path,
  what: string,
  size: number,
  limits: Limits,
  name: keyof Limits,
): Problem | undefined {
  const message = pastLimit(what, size, limits, name);
  return message ? { code: "TOO_LARGE", path, message } : undefined;
}

export function checkText(path: Path, text: string | null | undefined): Problem | undefined {
  if (text == null || isStorable(text)) return undefined;
  return invalid(path, "The text holds a NUL or half of a surrogate pair. Remove it.");
}

export function checkId(path: Path, id: string, limits: Limits, what = "ID"): Problem | undefined {
  if (id.trim() === "") return invalid(path, `The ${what} is empty.`);
  return (
    checkSize(path, `The ${what}'s length`, id.length, limits, "idLength") ?? checkText(path, id)
  );
}

export function checkVersion(
  subject: string,
  expected: number | null | undefined,
  stored: { version: number } | null,
): Problem | undefined {
  if (expected == null || expected === (stored?.version ?? 0)) return undefined;
  const path = ["expectedVersion"];
  if (expected === 0)
    return { code: "CONFLICT", path, message: `${subject} exists already. Choose another ID.` };
  const state = stored ? `is at version ${stored.version}` : "does not exist";
  const message = `${subject} ${state}, but version ${expected} was expected. Read it again, then repeat the change.`;
  return { code: "CONFLICT", path, message };
}

export function checkBytes(row: object, limits: Limits): Problem | undefined {
  const sizeBytes = Buffer.byteLength(JSON.stringify(row));
  return checkSize([], "The row's size in bytes", sizeBytes, limits, "itemBytes");
}

export function checkItem(row: ItemInput, limits: Limits): Problem | undefined {
  return (
    checkId(["id"], row.id, limits) ??
    checkText(["title"], row.title) ??
    checkText(["description"], row.description) ??
    (row.parentId == null ? undefined : checkId(["parentId"], row.parentId, limits)) ??
    checkAttributes(row.attributes) ??
    checkVector(row.vector) ??
    checkBytes(row, limits)
  );
}

function checkVector(vector: ItemInput["vector"]): Problem | undefined {
  if (vector == null) return undefined;
  if (vector.length < 1 || vector.length > longestVector) {
    return invalid(
      ["vector"],
      `The vector has ${vector.length} numbers. Give from 1 to ${longestVector}, or null to remove it.`,
    );
  }
  // The square of each number must still fit in a 32-bit float.
  const odd = vector.findIndex((number) => !(Math.abs(number) < 1e15));
  return odd < 0
    ? undefined
    : invalid(["vector", odd], "A vector's numbers must lie between -1e15 and 1e15.");
}

export function checkUser(row: UserInput, limits: Limits): Problem | undefined {
  return (
    checkId(["id"], row.id, limits) ?? checkAttributes(row.attributes) ?? checkBytes(row, limits)
  );
}

/** Splits a write's rows into those that pass, each with its index, and the problems of the rest. */
export function screenRows<Row>(
  rows: readonly Row[],
  limits: Limits,
  check: (row: Row, limits: Limits) => Problem | undefined,
): { valid: [number, Row][]; problems: Problem[] } {
  const valid: [number, Row][] = [];
  const problems: Problem[] = [];
  rows.forEach((row, index) => {
    const problem = check(row, limits);
    if (problem) problems.push(within(index, problem));
    else valid.push([index, row]);
  });
  return { valid, problems };
}

export function within(step: string | number, problem: Problem): Problem {
  return { ...problem, path: [step, ...problem.path] };
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function isPlainValue(value: unknown): value is PlainValue {
  return checkPlain([], value) === undefined;
}

function checkAttributes(attributes: unknown): Problem | undefined {
  if (attributes == null) return undefined;
  if (isRecord(attributes)) return checkKeys(["attributes"], attributes, true);
  return invalid(["attributes"], 'Attributes must be an object, such as {"price": 12}.');
}

function checkKeys(path: Path, record: object, mayNest: boolean): Problem | undefined {
  for (const [name, value] of Object.entries(record)) {
    if (name === "" || name === "__proto__" || !isStorable(name)) {
      return invalid(path, `${JSON.stringify(name)} cannot be a name. Choose another.`);
    }
    if (name.length > longestName) {
      return invalid(path, `A name has ${name.length} characters, and may have ${longestName}.`);
    }
    if (value == null) continue;
    const here = [...path, name];
    const problem =
      mayNest && isRecord(value) ? checkKeys(here, value, false) : checkPlain(here, value);
    if (problem) return problem;
  }
  return undefined;
}

function checkPlain(path: Path, value: unknown): Problem | undefined {
  if (!Array.isArray(value)) return checkScalar(path, value);
  return value.map((element, index) => checkScalar([...path, index], element)).find(Boolean);
}

export function checkScalar(path: Path, value: unknown): Problem | undefined {
  if (typeof value === "string") return checkText(path, value);
  if (typeof value === "boolean" || Number.isFinite(value)) return undefined;
  return invalid(
    path,
    "A value must be text, a finite number, a boolean, a list of these, or one level of keys.",
  );
}

export function checkTimeZone(timeZone: string): Problem | undefined {
  if (IANAZone.isValidZone(timeZone)) return undefined;
  return invalid(
    ["timeZone"],
    `There is no time zone "${timeZone}". Give one such as Europe/Berlin.`,
  );
}
