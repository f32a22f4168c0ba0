// What staff type in place of a rule, and the fix that the error names.

import { expect, test } from "vitest";
import { parseRule } from "../../src/constraints/rules/parser.js";
import { defaultLimits } from "../../src/limits.js";

const currency = "Write an amount with no currency, as in 40.";

test.each([
  ["price < 40€", 11, currency],
  ["price < €40", 9, currency],
  ["price < £ 40", 9, currency],
  ["price < $39.99", 9, currency],
  ["price < 40 EUR", 12, currency],
  ["price < 40usd", 9, `40usd is not a number. ${currency}`],
  ["price < 39,99", 9, "A number has no comma. Write 39.99."],
  ["price < 1,000", 9, "A number has no comma. Write 1000 or 1.000."],
  ["price =< 40", 7, 'Write "<=" in place of "=<".'],
  ["price => 40", 7, 'Write ">=" in place of "=>".'],
  [
    "title LIKE '%tent%'",
    7,
    `Rules have no "LIKE". Write CONTAINS, with no %, as in title CONTAINS 'tent'.`,
  ],
  [
    "title not like 'tent'",
    11,
    `Rules have no "like". Write CONTAINS, with no %, as in title CONTAINS 'tent'.`,
  ],
  ["price under 40", 7, 'Rules have no "under". Write <, as in price < 40.'],
  ["brand = North Ridge AND in_stock", 9, "Put text in quotes, as in 'North Ridge'."],
  ["tags = t-shirt", 8, "Put text in quotes, as in 't-shirt'."],
  ["brand IN (Acme, Zenith)", 11, "Expected a value. Put text in quotes, as in 'Acme'."],
  ["price around 40", 7, 'Expected AND, OR or the end of the rule, but found "around".'],
  [
    "price < cost ADN in_stock",
    14,
    'Expected AND, OR or the end of the rule, but found "ADN". Did you mean "AND"?',
  ],
])("%s", (rule, column, cause) => {
  expect(() => parseRule(rule, defaultLimits)).toThrow(
    expect.objectContaining({ message: `Line 1, column ${column}: ${cause}` }),
  );
});

test.each([
  "size IN (39,40)",
  "price < $1",
  "like = 1 AND under < over",
  "price BETWEEN low AND high",
])("%s stays a rule", (rule) => expect(parseRule(rule, defaultLimits).text).toBe(rule));
