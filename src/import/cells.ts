// Reads IDs and text from cells.

import { listSeparator } from "./table.js";

/** A fault of one row. It is thrown for every bad row, so it carries no stack. */
export class BadRow {
  constructor(readonly message: string) {}
}

export function quoted(text: string): string {
  return JSON.stringify(text.length > 40 ? `${text.slice(0, 40)}…` : text);
}

/** What programs and people write where they have no number, time or user. */
export function meansNothing(text: string): boolean {
  return /^(|-|nan|nat|n\/?a|null|none|\\n|#n\/a|#(div\/0|value|ref|num|null)!|#name\?|0000-00-00([ T]00:00[:.0]*Z?)?)$/i.test(
    text,
  );
}

/** As a spreadsheet shows a long number, and then saves it. */
export function isShortened(text: string): boolean {
  return /^\d([.,]\d+)?E\+\d\d$/i.test(text);
}

export function readId(text: string): string {
  if (isShortened(text)) {
    throw new BadRow(
      `The ID ${quoted(text)} is a number that a spreadsheet has shortened. Export the column as text.`,
    );
  }
  return wholeNumber(text);
}

/** Numbers with decimal points, as JSON, NumPy or a spreadsheet writes a list of them. */
export function readVector(text: string, column: string): number[] | null {
  if (meansNothing(text)) return null;
  const parts = text
    .replaceAll(listSeparator, " ")
    .replace(/^[[({]|[\])}]$/g, "")
    .trim()
    .split(/\s*[,;|]\s*|\s+/);
  // With two kinds of separator, a comma is a decimal one.
  const isMixed = text.includes(",") && /[;|]|\d\s+-?\d/.test(text);
  if (!isMixed && parts.every((part) => /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(part)))
    return parts.map(Number);
  throw new BadRow(
    `${column}: ${quoted(text)} is not a vector. Write it like [0.1, -0.25], or keep the column as an attribute with --map vector=`,
  );
}

/** 17850.0 is 17850. Any other text stays as it is. */
export function wholeNumber(text: string): string {
  return /^(-?(?:0|[1-9]\d*))[.,]00?$/.exec(text)?.[1] ?? text;
}

/** Text that looks the same is stored the same, so that rules can compare it exactly. */
export function readText(text: string): string {
  if (!/[\r\x80-\uffff]/.test(text)) return text;
  return text.normalize("NFC").replace(/\r\n?/g, "\n").replaceAll("\u00a0", " ");
}
