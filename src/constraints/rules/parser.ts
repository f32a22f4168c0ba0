// Reads a rule's text into its syntax tree, by recursive descent with SQL's precedence.

import { distance } from "fastest-levenshtein";
import { didYouMean } from "../../errors.js";
import { checkLimit, type Limits, pastLimit } from "../../limits.js";
import { currencyHint, type Token, tokenize } from "./lexer.js";
import { RuleError } from "./rule-error.js";
import type { Comparison, Condition, Name, Operand, Operator, Rule, Span } from "./syntax.js";

const unitsMs = new Map(
  Object.entries({ s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }),
);
const operatorWords = ["AND", "OR", "NOT", "BETWEEN", "IN", "CONTAINS", "IS"];

const wordedOperators = new Map(
  Object.entries({
    "under below less lower cheaper before": "Write <, as in price < 40.",
    "over above greater more higher after": "Write >, as in price > 40.",
    "equal equals": "Write =, as in brand = 'Acme'.",
    "like ilike matches includes has": "Write CONTAINS, with no %, as in title CONTAINS 'tent'.",
  }).flatMap(([words, fix]) => words.split(" ").map((word) => [word, fix])),
);
const currencyWord = /^(euros?|eur|dollars?|usd|pounds?|gbp|chf)\b/i;

/** Keywords are so short that most words would be near one of them. */
function didYouMeanKeyword(word: string, keywords = operatorWords): string {
  const upper = word.toUpperCase();
  const isNear = (keyword: string): boolean =>
    distance(upper, keyword) <= (keyword.length > 4 ? 2 : 1) ||
    [...upper].sort().join() === [...keyword].sort().join();
  return didYouMean(word, keywords.filter(isNear));
}

function kindOrSymbol({ kind, value }: Token): string {
  return kind === "symbol" ? value : kind;
}

/** A saved rule met the limits when it was saved, and must still parse if they were lowered. */
export function parseSavedRule(text: string, limits: Limits): Rule {
  return parseRule(text, { ...limits, ruleLength: Infinity, ruleNesting: Infinity });
}

export function parseRule(text: string, limits: Limits): Rule {
  checkLimit("The rule's length", text.length, limits, "ruleLength");
  return new Parser(text, limits).rule();
}

class Parser {
  private readonly tokens: Token[];
  private readonly references: Operand[] = [];
  private readonly sets: Operand[] = [];
  private position = 0;
  private depth = 0;

  constructor(
    private readonly text: string,
    private readonly limits: Limits,
  ) {
    this.tokens = tokenize(text);
  }

  rule(): Rule {
    const condition = this.or();
    if (this.next.kind !== "end") this.expected("AND, OR or the end of the rule", operatorWords);
    return { text: this.text, condition, references: this.references, sets: this.sets };
  }

  private or(): Condition {
    return this.joined("or", () => this.joined("and", () => this.negation()));
  }

  private joined(kind: "and" | "or", part: () => Condition): Condition {
    const { start } = this.next;
    const parts = [part()];
    while (this.take(kind.toUpperCase())) parts.push(part());
    return parts.length === 1 ? parts[0] : { kind, parts, ...this.since(start) };
  }

  private negation(): Condition {
    const { start } = this.next;
    if (this.take("NOT"))
      return this.negated(
        start,
        this.nested(start, () => this.negation()),
      );
    if (this.take("(")) {
      const inner = this.nested(start, () => this.or());
      if (!this.take(")")) this.expected('AND, OR or ")"', operatorWords);
      return inner;
    }
    if (!this.take("SET")) return this.predicate();
    this.expect("(");
    if (!["text", "variable"].includes(this.next.kind)) this.expected("a set's ID in quotes");
    const id = this.operand();
    this.expect(")");
    this.sets.push(id);
    return { kind: "set", id, ...this.since(start) };
  }

  private predicate(): Condition {
    const subject = this.operand("a condition");
    const { start } = subject;
    const compare = (...comparisons: Comparison[]): Condition => ({
      kind: "compare",
      subject,
      comparisons,
      ...this.since(start),
    });
    const against = (operator: Operator): Comparison => ({ operator, operand: this.comparand() });

    for (const operator of ["=", "<", "<=", ">", ">="] as const) {
      if (this.take(operator)) return compare(against(operator));
    }
    if (this.take("!=") || this.take("<>")) return this.negated(start, compare(against("=")));
    const isNullTest = this.take("IS");
    const isNegated = this.take("NOT");
    const signed = (part: Condition): Condition => (isNegated ? this.negated(start, part) : part);
    if (isNullTest) {
      this.expect("NULL");
      return signed({ kind: "null", subject, ...this.since(start) });
    }
    if (this.take("CONTAINS")) return signed(compare(against("CONTAINS")));
    if (this.take("IN")) return signed(compare({ operator: "=", operand: this.list() }));
    if (this.take("BETWEEN")) {
      const low = against(">=");
      this.expect("AND");
      return signed(compare(low, against("<=")));
    }
    this.refuseWordedOperator();
    if (isNegated) this.expected("IN, BETWEEN or CONTAINS", operatorWords);
    if (
      subject.kind === "now" ||
      (subject.kind === "literal" && typeof subject.value !== "boolean")
    ) {
      this.expected("a comparison", operatorWords);
    }
    return compare({
      operator: "=",
      operand: { kind: "literal", value: true, ...this.since(start) },
    });
  }

  /** A name straight after a subject is never right, and is often an operator in other words. */
  private refuseWordedOperator(): void {
    const { kind, value, start } = this.next;
    const fix = kind === "name" && wordedOperators.get(value.toLowerCase());
    if (fix) this.fail(start, `Rules have no "${value}". ${fix}`);
  }

  /** `operand`, on the right of a comparison. What follows it may show that it was miswritten. */
  private comparand(): Operand {
    const operand = this.operand();
    const rest = this.text.slice(operand.end);
    const written = this.text.slice(operand.start, operand.end);
    const [, fraction] = /^,(\d+)/.exec(rest) ?? [];
    if (fraction && /^-?\d+$/.test(written)) {
      const whole = fraction.length === 3 ? `${written}${fraction} or ` : "";
      this.fail(operand.start, `A number has no comma. Write ${whole}${written}.${fraction}.`);
    }
    if (
      typeof (operand as { value?: unknown }).value === "number" &&
      currencyWord.test(rest.trim())
    )
      this.fail(this.next.start, currencyHint);
    if (operand.kind !== "attribute" || operand.key) return operand;
    const goesOn = ({ kind, value }: Token): boolean =>
      kind === "name" || kind === "number" || (kind === "symbol" && value === "-");
    const after = this.tokens.findIndex((token, at) => at >= this.position && !goesOn(token));
    // One more word may be a misspelled AND, but then a condition follows it.
    const isText =
      after > this.position && /^(end|keyword)$|\)/.test(kindOrSymbol(this.tokens[after]));
    if (!isText || didYouMeanKeyword(this.next.value)) return operand;
    const words = this.text.slice(operand.start, this.tokens[after - 1].end);
    this.fail(operand.start, `Put text in quotes, as in '${words}'.`);
  }

  private list(): Operand {
    const { kind, start } = this.next;
    if (kind === "variable" || kind === "name") return this.operand();
    const close = (this.take("(") && ")") || (this.take("[") && "]");
    if (!close) this.expected("a list in brackets, or a variable");
    const elements: Operand[] = [];
    if (!this.take(close)) {
      do elements.push(this.value("a value"));
      while (this.take(","));
      if (!this.take(close)) this.expected(`"," or "${close}"`);
    }
    return { kind: "list", elements, ...this.since(start) };
  }

  private operand(what = "a value or a name"): Operand {
    return this.next.kind === "name" ? this.name("attribute", this.next.start) : this.value(what);
  }

  private value(what: string): Operand {
    const { kind, value, start } = this.next;
    if (this.take("NULL"))
      this.fail(start, "Test for a missing value with IS NULL or IS NOT NULL.");
    if (this.take("NOW")) return { kind: "now", offsetMs: this.offsetMs(), ...this.since(start) };
    if (this.take("TRUE") || this.take("FALSE")) {
      return { kind: "literal", value: value === "TRUE", ...this.since(start) };
    }
    if (kind === "variable") return this.reference();
    if (kind === "name")
      this.fail(
        start,
        `Expected ${what}. Put text in quotes, as in '${value.replaceAll("'", "''")}'.`,
      );
    if (kind === "text") return { kind: "literal", value, start, end: this.advance().end };
    const sign = this.sign();
    if (this.next.kind !== "number") this.expected(sign ? "a number" : what);
    const digits = this.advance();
    if (!/^[\d.]+(e[+-]?\d+)?$/i.test(digits.value) || !Number.isFinite(Number(digits.value))) {
      const fix = currencyWord.test(digits.value.replace(/^[\d.]+/, ""))
        ? currencyHint
        : "Put text in quotes, and a name that starts with a digit in backticks.";
      this.fail(digits.start, `${digits.value} is not a number. ${fix}`);
    }
    return { kind: "literal", value: (sign || 1) * Number(digits.value), ...this.since(start) };
  }

  private offsetMs(): number {
    if (this.take("(")) this.expect(")");
    let totalMs = 0;
    for (let sign = this.sign(); sign !== 0; sign = this.sign()) {
      const { kind, value } = this.next;
      const spanMs = Number(value.slice(0, -1)) * (unitsMs.get(value.slice(-1)) ?? Number.NaN);
      if (kind !== "number" || !Number.isFinite(spanMs)) {
        this.expected("a span such as 7d, in s, m, h, d or w");
      }
      this.advance();
      totalMs += sign * Math.round(spanMs);
    }
    return totalMs;
  }

  private reference(): Operand {
    const { value: name, start, end } = this.advance();
    let reference: Operand = { kind: "variable", name, start, end };
    if (this.take(".")) {
      if (name !== "anchor" && name !== "user") {
        this.fail(
          start,
          `Only $anchor and $user have attributes.${didYouMean(name, ["anchor", "user"])}`,
        );
      }
      reference = this.name(name, start);
    }
    this.references.push(reference);
    return reference;
  }

  private name(kind: Name["kind"], start: number): Name {
    if (this.next.kind !== "name") this.expected("an attribute's name");
    const name = this.advance().value;
    if (this.take(".")) this.fail(start, `Read a key with brackets, as in ${name}['key'].`);
    if (!this.take("[")) return { kind, name, ...this.since(start) };
    if (!["text", "variable"].includes(this.next.kind))
      this.expected("a key in quotes, or a variable");
    const key = this.nested(start, () => this.operand());
    this.expect("]");
    return { kind, name, key, ...this.since(start) };
  }

  private nested<Result>(start: number, parse: () => Result): Result {
    const refusal = pastLimit("The rule's nesting", ++this.depth, this.limits, "ruleNesting");
    if (refusal) this.fail(start, refusal);
    const result = parse();
    this.depth--;
    return result;
  }

  private negated(start: number, part: Condition): Condition {
    return { kind: "not", part, ...this.since(start) };
  }

  private sign(): number {
    return this.take("-") ? -1 : Number(this.take("+"));
  }

  private get next(): Token {
    return this.tokens[this.position];
  }

  private advance(): Token {
    return this.tokens[this.position++];
  }

  private since(start: number): Span {
    return { start, end: this.tokens[this.position - 1].end };
  }

  private take(keywordOrSymbol: string): boolean {
    const { kind, value } = this.next;
    const isNext = (kind === "keyword" || kind === "symbol") && value === keywordOrSymbol;
    if (isNext) this.position++;
    return isNext;
  }

  private expect(keywordOrSymbol: string): void {
    if (this.take(keywordOrSymbol)) return;
    const isKeyword = /\w/.test(keywordOrSymbol);
    this.expected(isKeyword ? keywordOrSymbol : `"${keywordOrSymbol}"`);
  }

  private expected(what: string, keywords: string[] = []): never {
    const { kind, value, start, end } = this.next;
    const found =
      kind === "end" ? "the rule ends" : `found ${JSON.stringify(this.text.slice(start, end))}`;
    const hint = kind === "name" ? didYouMeanKeyword(value, keywords) : "";
    this.fail(start, `Expected ${what}, but ${found}.${hint}`);
  }

  private fail(offset: number, cause: string): never {
    throw new RuleError(this.text, offset, cause);
  }
}
