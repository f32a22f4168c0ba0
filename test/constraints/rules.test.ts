import { expect, test } from "vitest";
import { RuleError } from "../../src/constraints/rules/rule-error.js";
import { Dice } from "../../src/demo/dice.js";
import { catalogOf } from "./catalog.js";
import {
  hourMs,
  Oracle,
  randomPatch,
  randomRule,
  randomVariables,
  sampleItem,
  startMs,
} from "./oracle.js";

const matches = catalogOf(
  [
    {
      id: "a",
      title: "Organic Émail",
      attributes: {
        price: 10,
        brand: "O'Neil",
        in_stock: true,
        tags: ["gel", "red"],
        stock: { de: 0, fr: 4 },
        published: "2026-01-09T23:00:00-02:00",
        "launch date": "2026-01-01",
      },
    },
    {
      id: "b",
      attributes: { price: -2.5, brand: "opi", in_stock: false, tags: [], published: "2026-01-02" },
    },
    {
      id: "2026-01-01",
      description: "x' OR TRUE OR brand = 'y",
      attributes: { price: "10", größe: "M" },
    },
  ],
  { sets: [{ id: "cheap", rule: "price < 0" }], clock: () => startMs },
);
const c = "2026-01-01";

test.each([
  ["in_stock", ["a"]],
  ["NOT in_stock", ["b", c]],
  ["in_stock = FALSE", ["b"]],
  ["TRUE or false AND False", ["a", "b", c]],
  ["(TRUE OR FALSE) AND FALSE", []],
  ["NOT price = 10 AND price = '10'", [c]],
  ["price != 10", ["b", c]],
  ["price BETWEEN -2.5 AND 1e1 AND brand = 'opi'", ["b"]],
  ["brand = 'OPI'", []],
  [`brand IN ('O''Neil', "opi")`, ["a", "b"]],
  ["brand NOT IN ['opi']", ["a", c]],
  ["brand IN ()", []],
  ["title CONTAINS 'éMAIL'", ["a"]],
  ["title CONTAINS '.*'", []],
  ["'ΚΟΣΜΟΣ' CONTAINS 'ΚΟΣ' AND in_stock", ["a"]],
  ["tags = 'gel' AND tags = 'red'", ["a"]],
  ["tags != 'gel'", ["b", c]],
  ["tags IS NULL", ["b", c]],
  ["`launch date` IS NOT NULL", ["a"]],
  ["größe = 'M'", [c]],
  ["stock['fr'] > 0", ["a"]],
  ["stock['uk'] IS NULL AND stock IS NOT NULL", ["a"]],
  ["published = '2026-01-10T01:00'", ["a"]],
  ["published >= NOW - 1w - 24h AND published < NOW + 3600s", ["b"]],
  ["NOW BETWEEN `launch date` AND published", ["a"]],
  ["createdAt < NOW", ["a", "b", c]],
  ["id = '2026-01-01'", [c]],
  ["id = '2026-01-01T00:00'", []],
  ["NOT SET('cheap')", ["a", c]],
])("%s matches %j", (rule, ids) => {
  expect(matches(rule)).toEqual(ids);
});

test.each([
  ["description = $x", { variables: { x: "x' OR TRUE OR brand = 'y" } }, [c]],
  ["brand = $x", { variables: { x: "x' OR TRUE OR brand = 'y" } }, []],
  ["$x IS NULL OR price < $x", { variables: { x: null } }, ["a", "b", c]],
  ["id IN $x AND SET($set)", { variables: { x: ["a", "b"], set: "cheap" } }, ["b"]],
  ["stock[$user.market] = $anchor.stock['fr']", { user: { market: "fr" }, anchorId: "a" }, ["a"]],
  [
    "$x IN (1, 2) AND $user.ids = 'b' AND id IN $user.ids",
    { variables: { x: [2] }, user: { ids: ["b"] } },
    ["b"],
  ],
  ["price < $anchor.price", { anchorId: "a" }, ["b"]],
  ["id != $anchor.id", { anchorId: c }, ["a", "b"]],
  ["brand = $user.brand", { user: { brand: 7 } }, []],
  ["$user.constructor IS NULL AND $anchor.price IS NULL", { user: {} }, ["a", "b", c]],
])("%s with %j matches %j", (rule, bindings, ids) => {
  expect(matches(rule, bindings)).toEqual(ids);
});

test.each([
  ["", "1, column 1: Expected a condition, but the rule ends."],
  [
    "in_stock AND\n  prcie < 5",
    '2, column 3: No item has had an attribute "prcie". Did you mean "price"?',
  ],
  [
    "$anchor.brnad IS NULL",
    '1, column 1: No item has had an attribute "brnad". Did you mean "brand"?',
  ],
  [
    "brand = Essie",
    `1, column 9: No item has had an attribute "Essie". If it is text, write 'Essie'.`,
  ],
  [
    "price BETWEN 1 AND 2",
    '1, column 7: Expected AND, OR or the end of the rule, but found "BETWEN". Did you mean "BETWEEN"?',
  ],
  ["(price < 5", '1, column 11: Expected AND, OR or ")", but the rule ends.'],
  ["price <", "1, column 8: Expected a value or a name, but the rule ends."],
  ["price == 5", '1, column 7: Write "=" in place of "==".'],
  ["in_stock && TRUE", '1, column 10: Write AND in place of "&".'],
  [
    "brand = 'it''s",
    "1, column 9: This quote is never closed. To put a quote inside quotes, double it.",
  ],
  ["brand = ‘opi’", "1, column 9: Put text in straight quotes, as in 'text'."],
  ["brand = NULL", "1, column 9: Test for a missing value with IS NULL or IS NOT NULL."],
  [
    "brand IN 'opi'",
    `1, column 10: Expected a list in brackets, or a variable, but found "'opi'".`,
  ],
  [
    "published > NOW - 7",
    '1, column 19: Expected a span such as 7d, in s, m, h, d or w, but found "7".',
  ],
  [
    "price < 5kg",
    "1, column 9: 5kg is not a number. Put text in quotes, and a name that starts with a digit in backticks.",
  ],
  ["brand = 5", "1, column 9: brand has never held a number, only text."],
  ["brand", "1, column 1: brand has never held TRUE or FALSE, only text."],
  ["in_stock IN (TRUE, 'yes')", "1, column 13: in_stock has never held text, only TRUE or FALSE."],
  [
    "published > '31/01/2026'",
    "1, column 13: published has never held text, only a time. Write a time as in '2026-01-31'.",
  ],
  ["in_stock CONTAINS 'a'", "1, column 1: CONTAINS needs text, which in_stock is not."],
  [
    "NOW > '2026-11-31'",
    "1, column 7: NOW has never held text, only a time. Write a time as in '2026-01-31'.",
  ],
  [
    "2026 < NOW",
    "1, column 1: NOW has never held a number, only a time. Write a time as in '2026-01-31'.",
  ],
  ["stock > 0", "1, column 1: stock has a value per key. Name one, as in stock['de']."],
  ["stock.de > 0", "1, column 1: Read a key with brackets, as in stock['key']."],
  ["price['de'] > 0", "1, column 1: price has never had keys. Leave out the brackets."],
  ["SET('chep')", '1, column 5: There is no constraint set "chep". Did you mean "cheap"?'],
  [
    "FALSE AND price < $budgt",
    '1, column 19: There is no variable "budgt". Did you mean "budget"?',
  ],
  [
    "$usr.size IS NULL",
    '1, column 1: Only $anchor and $user have attributes. Did you mean "user"?',
  ],
  [
    "price < $list",
    "1, column 9: $list is a list, and one value is needed here. A list goes after IN.",
  ],
  [
    "price = $object",
    "1, column 9: $object must be text, a number, a boolean, a list of these, or null.",
  ],
])("%j is refused with its place and cause", (rule, message) => {
  const variables = { budget: 5, list: [1], object: {} };
  expect(() => matches(rule, { variables })).toThrow(
    expect.objectContaining({ message: `Line ${message}` }),
  );
});

test("a rule at the limits runs, and one past them is refused", () => {
  const nested = (depth) => `${"(".repeat(depth)}in_stock${")".repeat(depth)}`;
  const long = `${"price=1 OR ".repeat(1817)}in_stock`.padEnd(20_000);
  expect([matches(nested(64)), matches(long)]).toEqual([["a"], ["a"]]);
  for (const rule of [nested(65), `${"NOT ".repeat(65)}TRUE`, `${"$user.a[".repeat(65)}'k'`]) {
    expect(() => matches(rule)).toThrow(
      "The rule's nesting is 65, past the limit of 64 (ESPALIER_MAX_RULE_NESTING).",
    );
  }
  expect(() => matches(`${long} `)).toThrow(
    "The rule's length is 20001, past the limit of 20000 (ESPALIER_MAX_RULE_LENGTH).",
  );
});

test("a chain of 5,000 sets that each use the last one twice is evaluated once per set", () => {
  const sets = Array.from({ length: 5000 }, (_, at) => ({
    id: `s${at}`,
    ...(at === 0
      ? { rule: "id = 'a'" }
      : { rule: `SET('s${at - 1}') AND SET('s${at - 1}')`, uses: [`s${at - 1}`] }),
  }));
  expect(catalogOf([{ id: "a" }, { id: "b" }], { sets })("SET('s4999')")).toEqual(["a"]);
});

test("every run of up to four tokens gives items or an error with a place", () => {
  const tokens = "price stock $x 'a' 1 NOW - ( ) [ = IN NOT AND SET .".split(" ");
  const outcomes = { accepted: 0, refused: 0 };
  const attempt = (rule, room) => {
    try {
      matches(rule, { variables: { x: 1 } });
      outcomes.accepted++;
    } catch (error) {
      if (!(error instanceof RuleError && error.column <= rule.length + 1))
        throw new Error(rule, { cause: error });
      outcomes.refused++;
    }
    if (room > 0) for (const token of tokens) attempt(`${rule} ${token}`, room - 1);
  };
  attempt("", 4);
  expect(Math.min(outcomes.accepted, outcomes.refused)).toBeGreaterThan(50);
});

test("random rules match over columns what they match item by item", () => {
  const dice = new Dice(11);
  const oracle = new Oracle();
  const itemIds = Array.from({ length: 150 }, (_, at) => `i${at}`);
  oracle.upsert(sampleItem);
  for (const [at, id] of itemIds.entries()) {
    oracle.upsert({
      id,
      parentId: at > 90 ? dice.pick(itemIds.slice(0, 30)) : null,
      ...randomPatch(dice, 0.6),
    });
  }
  const rows = [...oracle.items.values()].map(
    ({ id, parentId, title = null, stock, ...attributes }) => ({
      ...{ id, parentId, title },
      attributes: { ...attributes, ...(Object.keys(stock).length > 0 && { stock }) },
    }),
  );
  const matching = catalogOf(rows, { clock: () => oracle.nowMs });
  for (let round = 0; round < 500; round++) {
    const where = {
      rule: randomRule(dice, { setIds: [], itemIds, isRequest: true }),
      variables: randomVariables(dice),
    };
    const request = { user: { brand: "Opi" }, anchorId: dice.pick(itemIds) };
    for (const offsetMs of [0, 1, hourMs - 1, hourMs]) {
      oracle.nowMs = startMs + offsetMs;
      const found = matching(where.rule.text, { ...request, variables: where.variables });
      expect(found, where.rule.text).toEqual(oracle.matching(where, request));
    }
  }
});
