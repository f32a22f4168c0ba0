// A rule as it was written.

import type { Scalar } from "../../store/inputs.js";

/** Offsets into the rule's text. */
export interface Span {
  start: number;
  end: number;
}

/** An attribute of the item under test, of the anchor or of the user. */
export interface Name extends Span {
  kind: "attribute" | "anchor" | "user";
  name: string;
  key?: Operand;
}

export type Operand =
  | Name
  | (Span & { kind: "literal"; value: Scalar })
  | (Span & { kind: "now"; offsetMs: number })
  | (Span & { kind: "variable"; name: string })
  | (Span & { kind: "list"; elements: Operand[] });

/** `IN` is `=` with a list, and `!=` is `NOT` around `=`. */
export type Operator = "=" | "<" | "<=" | ">" | ">=" | "CONTAINS";

/** `BETWEEN` is two comparisons that one and the same element must pass. */
export interface Comparison {
  operator: Operator;
  operand: Operand;
}

export type Condition = Span &
  (
    | { kind: "and" | "or"; parts: Condition[] }
    | { kind: "not"; part: Condition }
    | { kind: "compare"; subject: Operand; comparisons: Comparison[] }
    | { kind: "null"; subject: Operand }
    | { kind: "set"; id: Operand }
  );

export interface Rule {
  text: string;
  condition: Condition;
  /** Every operand that starts with `$`. */
  references: Operand[];
  /** The argument of every `SET`. */
  sets: Operand[];
}
