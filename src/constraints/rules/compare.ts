// What each operator means. Values of different types never compare, and a list passes if any of
// its elements does.

import { type Atom, type Cell, keyed, Time } from "../cells.js";
import type { Operator } from "./syntax.js";

export type AtomTest = (atom: Atom) => boolean;

export function anyAtom(cell: Cell, test: AtomTest): boolean {
  if (cell === undefined || cell === keyed) return false;
  return Array.isArray(cell) ? cell.some(test) : test(cell);
}

/** Tests `atom operator others`; or, if `isReversed`, `others operator atom`. */
export function atomTest(operator: Operator, others: Atom[], isReversed = false): AtomTest {
  if (operator === "=") {
    const times = new Set(others.flatMap((other) => (other instanceof Time ? other.ms : [])));
    const rest = new Set(others);
    return (atom) => (atom instanceof Time ? times.has(atom.ms) : rest.has(atom));
  }
  const tests = others.map((other): AtomTest => {
    if (operator === "CONTAINS")
      return isReversed ? (atom) => contains(atom)(other) : contains(other);
    const holds = orders[operator];
    return isReversed ? (atom) => holds(order(other, atom)) : (atom) => holds(order(atom, other));
  });
  return tests.length === 1 ? tests[0] : (atom) => tests.some((test) => test(atom));
}

const orders = {
  "<": (sign: number): boolean => sign < 0,
  "<=": (sign: number): boolean => sign <= 0,
  ">": (sign: number): boolean => sign > 0,
  ">=": (sign: number): boolean => sign >= 0,
};

/** NaN, which passes no test, for different types. */
function order(a: Atom, b: Atom): number {
  if (a instanceof Time) return b instanceof Time ? a.ms - b.ms : Number.NaN;
  if (typeof a !== typeof b) return Number.NaN;
  return a < b ? -1 : Number(a > b);
}

function contains(part: Atom): AtomTest {
  const wanted = textOf(part);
  if (wanted === undefined) return () => false;
  const lower = wanted.toLowerCase();
  return (atom) => textOf(atom)?.toLowerCase().includes(lower) ?? false;
}

function textOf(atom: Atom): string | undefined {
  if (atom instanceof Time) return atom.text;
  return typeof atom === "string" ? atom : undefined;
}
