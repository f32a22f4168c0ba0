// What each operator means. Values of different types never compare, and a list passes if any of
// its elements does.

import { type Atom, type Cell, keyed, Time } from "../cells.js";
import type { Operator } from "./syntax.js";

export type AtomTest = (atom: Atom) => boolean;

export function anyAtom(cell: Cell, test: AtomTest): boolean {
  if (cell === undefined || cell === keyed) return false;
  return Array.isArray(cell) ? cell.some(test) : test(cell);
}

// Lower-cased texts are cached up to this many. More would be a second copy of a large catalog.
const mostFolded = 32_768;

export class Comparer {
  /** A list of words asks for the same descriptions once for each word. */
  private folded?: Map<string, string> = new Map();

  /** Tests `atom operator others`; or, if `isReversed`, `others operator atom`. */
  test(operator: Operator, others: Atom[], isReversed = false): AtomTest {
    if (operator === "=") {
      const times = new Set(others.flatMap((other) => (other instanceof Time ? other.ms : [])));
      // A set would hash each text, which takes longer than to compare it with one other.
      if (others.length === 1 && times.size === 0) return (atom) => atom === others[0];
      const rest = new Set(others);
      return (atom) => (atom instanceof Time ? times.has(atom.ms) : rest.has(atom));
    }
    if (operator === "CONTAINS") return this.contains(others, isReversed);
    const holds = orders[operator];
    const tests = others.map(
      (other): AtomTest =>
        isReversed ? (atom) => holds(other, atom) : (atom) => holds(atom, other),
    );
    return tests.length === 1 ? tests[0] : (atom) => tests.some((test) => test(atom));
  }

  private contains(others: Atom[], isReversed: boolean): AtomTest {
    const texts = others.flatMap((other) => this.fold(other) ?? []);
    return (atom) => {
      const text = this.fold(atom);
      if (text === undefined) return false;
      return texts.some((other) => (isReversed ? other.includes(text) : text.includes(other)));
    };
  }

  private fold(atom: Atom): string | undefined {
    const text = atom instanceof Time ? atom.text : atom;
    if (typeof text !== "string") return undefined;
    let folded = this.folded?.get(text);
    if (folded === undefined) {
      // Sigma is the one letter whose lower case depends on its place in a word.
      folded = text.toLowerCase();
      if (folded.includes("ς")) folded = folded.replaceAll("ς", "σ");
      if (this.folded?.set(text, folded).size === mostFolded) this.folded = undefined;
    }
    return folded;
  }
}

const orders = {
  "<": (a: Atom, b: Atom): boolean => order(a, b) < 0,
  "<=": (a: Atom, b: Atom): boolean => order(a, b) <= 0,
  ">": (a: Atom, b: Atom): boolean => order(a, b) > 0,
  ">=": (a: Atom, b: Atom): boolean => order(a, b) >= 0,
};

/** NaN, which passes no test, for different types. */
function order(a: Atom, b: Atom): number {
  if (a instanceof Time) return b instanceof Time ? a.ms - b.ms : Number.NaN;
  if (typeof a !== typeof b) return Number.NaN;
  return a < b ? -1 : Number(a > b);
}
