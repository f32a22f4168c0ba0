// Attribute values in the form in which rules compare them.

import { timeOf, type ValueType } from "../store/catalog/attributes.js";
import type { AttributeValue, Scalar } from "../store/inputs.js";

export class Time {
  constructor(
    readonly ms: number,
    /** As it was written. NOW has none. */
    readonly text?: string,
  ) {}
}

export type Atom = Scalar | Time;

/** Stands for a value that has keys: it is there, but compares with nothing. */
export const keyed = Symbol("keyed");

/** Undefined is a missing value. */
export type Cell = Atom | Atom[] | typeof keyed | undefined;

export function cellOf(value: AttributeValue | null | undefined): Cell {
  if (value == null) return undefined;
  if (Array.isArray(value)) return value.map(atomOf);
  return typeof value === "object" ? keyed : atomOf(value);
}

export function atomsOf(cell: Cell): Atom[] {
  if (cell === undefined || cell === keyed) return [];
  return Array.isArray(cell) ? cell : [cell];
}

export function isNull(cell: Cell): boolean {
  return cell === undefined || (Array.isArray(cell) && cell.length === 0);
}

/** The value as it was written. */
export function scalarOf(atom: Atom): Scalar {
  return atom instanceof Time ? (atom.text ?? new Date(atom.ms).toJSON() ?? "") : atom;
}

export function typeOfAtom(atom: Atom): ValueType {
  if (atom instanceof Time) return "time";
  return typeof atom === "string" ? "text" : (typeof atom as "number" | "boolean");
}

function atomOf(value: Scalar): Atom {
  if (typeof value !== "string") return value;
  const ms = timeOf(value);
  return Number.isNaN(ms) ? value : new Time(ms, value);
}
