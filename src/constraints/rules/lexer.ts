// Splits a rule into tokens.

import { RuleError } from "./rule-error.js";
import type { Span } from "./syntax.js";

export interface Token extends Span {
  kind: "keyword" | "symbol" | "name" | "variable" | "number" | "text" | "end";
  /** A keyword is in upper case; quotes and a variable's `$` are gone. */
  value: string;
}

const keywords = new Set("AND OR NOT TRUE FALSE BETWEEN IN CONTAINS IS NULL NOW SET".split(" "));

const pattern = new RegExp(
  [
    /(?<space>\s+)/u,
    /(?<word>[\p{L}_][\p{L}\p{M}\p{N}_]*)/u,
    /\$(?<variable>[\p{L}\p{M}\p{N}_]+)/u,
    // With the letters that follow it, which are a span's unit or a mistake.
    /(?<number>(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][+-]?\d+)?[\p{L}\p{N}_]*)/u,
    /(?<quoted>'(?:[^']|'')*'(?!')|"(?:[^"]|"")*"(?!")|`(?:[^`]|``)*`(?!`))/u,
    /(?<symbol><=|>=|<>|!=|=(?!=)|[<>()[\],.+-])/u,
  ]
    .map(({ source }) => source)
    .join("|"),
  "uy",
);

export const currencyHint = "Write an amount with no currency, as in 40.";

const hints: [RegExp, string][] = [
  [/^['"`]/, "This quote is never closed. To put a quote inside quotes, double it."],
  [/^\p{Sc}\s*\d|^(?!\$)\p{Sc}/u, currencyHint],
  [/^%/, 'Write a number with no "%", and put text in quotes.'],
  [/^==/, 'Write "=" in place of "==".'],
  [/^&/, 'Write AND in place of "&".'],
  [/^\|/, 'Write OR in place of "|".'],
  [/^!/, 'Write NOT in place of "!".'],
  [/^[‘’“”„«»]/, "Put text in straight quotes, as in 'text'."],
  [/^\$/, 'Expected a name after "$".'],
];

/** A variable may be named so, but one that nobody gives is a price. */
export function looksLikeAmount(variable: string): boolean {
  return /^\d+$/.test(variable);
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (let start = 0; start < text.length; start = pattern.lastIndex) {
    pattern.lastIndex = start;
    const groups = pattern.exec(text)?.groups;
    if (!groups) throw new RuleError(text, start, complaint(text.slice(start)));
    const slip = slipAt(text, start, groups);
    if (slip) throw new RuleError(text, start, slip);
    if (!groups.space) tokens.push({ ...classify(groups), start, end: pattern.lastIndex });
  }
  return [...tokens, { kind: "end", value: "", start: text.length, end: text.length }];
}

/** What would give tokens, but never the ones that are meant. */
function slipAt(
  text: string,
  start: number,
  { symbol, variable }: Record<string, string>,
): string | undefined {
  if (variable && /^\$\d+[.]\d/.test(text.slice(start, start + variable.length + 3)))
    return currencyHint;
  const next = text[start + 1];
  return symbol === "=" && (next === "<" || next === ">")
    ? `Write "${next}=" in place of "=${next}".`
    : undefined;
}

function classify(groups: Record<string, string>): Pick<Token, "kind" | "value"> {
  const { word, variable, number, quoted, symbol } = groups;
  if (variable) return { kind: "variable", value: variable };
  if (number) return { kind: "number", value: number };
  if (symbol) return { kind: "symbol", value: symbol };
  if (quoted) {
    const value = quoted.slice(1, -1).replaceAll(quoted[0].repeat(2), quoted[0]);
    return { kind: quoted[0] === "`" ? "name" : "text", value };
  }
  const upper = word.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
  return keywords.has(upper) ? { kind: "keyword", value: upper } : { kind: "name", value: word };
}

function complaint(rest: string): string {
  const [character] = rest;
  return (
    hints.find(([start]) => start.test(rest))?.[1] ??
    `Unexpected ${JSON.stringify(character)}. Put text in quotes, and a name with such a character in backticks.`
  );
}
