// The rows that the API and the importer hand to the catalog, and what a write answers.

export type Scalar = string | number | boolean;
export type PlainValue = Scalar | Scalar[];
/** An object is one level of keys, such as stock per market. */
export type AttributeValue = PlainValue | Record<string, PlainValue>;
export type Attributes = Record<string, AttributeValue>;

/** A field that is undefined stays as it was, and null removes it. The write checks the attributes. */
export interface ItemInput {
  id: string;
  title?: string | null;
  description?: string | null;
  parentId?: string | null;
  vector?: readonly number[] | null;
  /** Null lists it, as a new item is. */
  listed?: boolean | null;
  /** From an import: whether the shop's feed has it. */
  isInFeed?: boolean;
  /** The row is refused if the item is otherwise. */
  only?: "NEW" | "EXISTING" | null;
  attributes?: unknown;
}

export interface UserInput {
  id: string;
  attributes?: unknown;
}

export interface EventInput {
  /** A second delivery of the event with this ID changes nothing. */
  id?: string | null;
  /** Missing in an order with no customer. */
  userId?: string | null;
  itemId: string;
  type: string;
  rating?: number | null;
  /** With the item and the type, it identifies the event. */
  orderId?: string | null;
  quantity?: number | null;
  /** The money for the whole quantity. */
  value?: number | null;
  market?: string | null;
  occurredAt?: Date | null;
  /** The request ID of the page of recommendations that led to this event. */
  requestId?: string | null;
}

export type ProblemCode =
  "INVALID" | "INVALID_RULE" | "NOT_FOUND" | "CONFLICT" | "IN_USE" | "TOO_LARGE";

/** Why a row was refused. In a write of many rows, the path starts with the row's index. */
export interface Problem {
  code: ProblemCode;
  path: (string | number)[];
  message: string;
}

export interface WriteResult {
  /** Rows that were accepted. */
  count: number;
  /** Of those, the rows that differed from what was stored. */
  changed: number;
  problems: Problem[];
}
