import fc from "fast-check";
import { expect, test } from "vitest";
import { cellOf, keyed } from "../../src/constraints/cells.js";
import { Column } from "../../src/constraints/column.js";
import { Dictionary } from "../../src/constraints/dictionary.js";
import { Variants } from "../../src/constraints/variants.js";
import { Bitmap, numbersIn } from "../../src/engine/bitmap.js";
import { IdTable } from "../../src/search/id-table.js";
import { PackedTexts } from "../../src/search/packed-texts.js";
import { catalogOf } from "./catalog.js";

const text = fc.oneof(fc.string(), fc.string({ unit: "grapheme" }), fc.constant("\ufeffé"));
// Few enough to be rewritten, and on both sides of the pages' edges.
const item = fc.tuple(fc.constantFrom(0, 250, 1020, 3000), fc.nat(9)).map(([a, b]) => a + b);
const writesOf = (value) => fc.array(fc.tuple(item, fc.option(value)), { size: "large" });
const runs = { seed: 7, numRuns: 50 };

test("packed texts read back as a map's do", () => {
  const agrees = fc.property(writesOf(text), (writes) => {
    const [texts, reference] = [new PackedTexts(), new Map()];
    for (const [item, text] of writes) {
      if (reference.delete(item)) texts.remove(item);
      if (text === null) continue;
      texts.add(item, text);
      reference.set(item, text);
    }
    const items = [...reference.keys()].sort((a, b) => a - b);
    const expected = items.map((item) => reference.get(item));
    expect(items.map((item) => texts.get(item))).toEqual(expected);
    expect(items.map(texts.reader())).toEqual(expected);
    for (const item of items) {
      expect(expected.map((text) => texts.equals(item, text))).toEqual(
        expected.map((text) => text === reference.get(item)),
      );
    }
  });
  fc.assert(agrees, runs);
});

test("packed texts take back the space of what is rewritten or removed", () => {
  const texts = new PackedTexts();
  const items = Array.from({ length: 2048 }, (_, item) => item);
  for (let round = 0; round < 20; round++) {
    for (const item of items) {
      if (round > 0) texts.remove(item);
      texts.add(item, `${round} ${item}`.padEnd(200));
    }
    expect(bytesHeldBy(texts)).toBeLessThan(items.length * 200 * 1.3);
  }
  for (const item of items) texts.remove(item);
  expect(bytesHeldBy(texts)).toBe(items.length * 8);
});

test("a full dictionary has room again once its values are released", () => {
  const dictionary = new Dictionary(2000, false);
  const sample = (n) => [`text ${n}`, n, [n, "2026-01-01"], `${2000 + n}-01-01`][n % 4];
  const fill = () => {
    const codes = Array.from({ length: 99 }, (_, n) => dictionary.acquire(sample(n)));
    const given = codes.filter((code) => code > 0);
    for (const code of given) dictionary.release(code);
    return given.length;
  };
  const count = fill();
  expect(count).toBeGreaterThan(10);
  expect(count).toBeLessThan(40);
  expect([fill(), fill()]).toEqual([count, count]);
  expect(dictionary.cells.filter((cell) => cell !== undefined)).toEqual([]);
});

test("a column holds what a map does, however much of it is packed", () => {
  const scalar = fc.oneof(
    text,
    fc.boolean(),
    fc.constantFrom(0, 1.5, -1e300, "1.5", "[]", "2026-01-01", "2026-01-01T02:00+02:00"),
  );
  const value = fc.oneof(scalar, scalar, fc.array(scalar, { maxLength: 3 }), fc.constant(keyed));
  const room = fc.constantFrom(0, 500, 2000, 1e6);
  const agrees = fc.property(writesOf(value), room, item, (writes, roomBytes, parent) => {
    const [column, reference] = [new Column(false, roomBytes), new Map()];
    for (const [item, value] of writes) {
      column.remove(item);
      reference.delete(item);
      if (value === null) continue;
      column.add(item, value);
      reference.set(item, value === keyed ? keyed : cellOf(value));
    }
    const items = [...numbersIn(new Bitmap(writes.map(([item]) => item)))];
    const parents = Int32Array.from({ length: 4000 }, (_, item) => (item % 2 ? parent : -1));
    const cells = items.map((item) => reference.get(item) ?? reference.get(parents[item]));
    expect(items.map((item) => column.get(item, parents[item]))).toEqual(cells);

    const show = (cell) => (cell === keyed ? "keyed" : JSON.stringify(cell));
    const partsOf = (cell) => (Array.isArray(cell) && cell.length > 0 ? cell : [cell]).map(show);
    for (const wanted of new Set(cells.flatMap(partsOf))) {
      const passes = (cell) => partsOf(cell).includes(wanted);
      const selected = column.select(new Bitmap(items), parents, passes);
      expect([...selected]).toEqual(items.filter((_, at) => passes(cells[at])));
    }
    const entries = [...column.entries()].flatMap(([cell, count]) => Array(count).fill(show(cell)));
    expect(entries.sort()).toEqual([...reference.values()].map(show).sort());
    expect(column.isEmpty).toBe(reference.size === 0);
  });
  fc.assert(agrees, runs);
});

test("a packed list keeps elements whose codes are large", () => {
  const column = new Column(false, 3_000_000);
  const list = Array.from({ length: 40_000 }, (_, n) => n + 1e15);
  column.add(0, [...list, ...list]);
  expect(column.get(0, -1)).toEqual([...list, ...list]);
  const tested = [];
  column.select(new Bitmap([0]), Int32Array.of(-1), (cell) => tested.push(cell) < 0);
  expect(tested).toEqual(list);
});

test("a text field's value is never a time, packed or not", () => {
  for (const column of [new Column(true), new Column(true, 0)]) {
    column.add(0, "2026-01-01");
    expect(column.get(0, -1)).toBe("2026-01-01");
  }
});

test("IDs are found as in a map", () => {
  const agrees = fc.property(fc.uniqueArray(text, { size: "large" }), fc.nat(), (all, cut) => {
    const known = all.slice(0, cut % (all.length + 1));
    const ids = new IdTable();
    for (const [item, id] of [...known.entries(), ...known.entries()]) ids.put(item, id);
    expect(all.map((id) => ids.find(id))).toEqual(all.map((id) => known.indexOf(id)));
    expect(known.map((_, item) => ids.texts.get(item))).toEqual(known);
  });
  fc.assert(agrees, runs);
});

test("variants follow their moves between parents", () => {
  const moves = fc.array(fc.tuple(fc.nat(9), fc.option(fc.nat(3))), { size: "large" });
  const agrees = fc.property(moves, (moves) => {
    const [variants, parents] = [new Variants(), new Map()];
    for (const [variant, parent] of moves) {
      if (parents.has(variant)) variants.remove(parents.get(variant), variant);
      parents.delete(variant);
      if (parent === null) continue;
      variants.add(parent, variant);
      parents.set(variant, parent);
    }
    for (const parent of [0, 1, 2, 3, 4]) {
      const expected = [...parents.keys()].filter((variant) => parents.get(variant) === parent);
      expect([variants.of(parent), variants.has(parent)]).toEqual([expected, expected.length > 0]);
    }
    expect(variants.count).toBe(parents.size);
  });
  fc.assert(agrees, runs);
});

test("a run of CONTAINS selects what its parts do one by one", () => {
  const rows = ["ab", "bc", "ca", "A", null].flatMap((title, n) => [
    { id: `${n}`, title, attributes: { tags: ["a", "b"], names: { de: "b", fr: "c" } } },
    { id: `${n}c`, title, attributes: { tags: ["c"], names: { de: "a" } } },
  ]);
  const select = catalogOf(rows);
  const part = fc
    .tuple(
      fc.constantFrom("", "NOT "),
      fc.constantFrom("title", "title", "tags", "id", "names['de']", "names['fr']"),
      fc.constantFrom(" CONTAINS ", " CONTAINS ", " = "),
      fc.constantFrom("'a'", "'b'", "'c'"),
    )
    .map((words) => words.join(""));
  const agrees = fc.property(fc.array(part, { minLength: 2, maxLength: 3 }), (parts) => {
    const [ids, each] = [rows.map(({ id }) => id), parts.map((part) => select(part))];
    expect([select(parts.join(" OR ")), select(parts.join(" AND "))]).toEqual([
      ids.filter((id) => each.some((passed) => passed.includes(id))),
      ids.filter((id) => each.every((passed) => passed.includes(id))),
    ]);
  });
  fc.assert(agrees, { seed: 7, numRuns: 500 });
});

test("rules read the texts that have outgrown their dictionary", () => {
  const rows = Array.from({ length: 200 }, (_, n) => ({
    id: `item ${n}`,
    description: `${"filler ".repeat(6000)}${n === 199 ? "ΟΔΟΣ" : "Road"} ${n}.`,
  }));
  const select = catalogOf([...rows, { id: "variant", parentId: "item 198" }]);
  expect(select("description CONTAINS 'οδος 199.' OR description CONTAINS 'ROAD 198.'")).toEqual([
    "item 198",
    "item 199",
  ]);
  const variables = { text: rows[196].description };
  expect(select("description = $text", { variables })).toEqual(["item 196"]);
});

function bytesHeldBy({ pages }) {
  return pages.reduce((sum, { bytes, spans }) => sum + bytes.length + spans.byteLength, 0);
}
