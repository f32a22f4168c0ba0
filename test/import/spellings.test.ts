import fc from "fast-check";
import { DateTime } from "luxon";
import { expect, test } from "vitest";
import { snakeCase } from "../../src/import/attribute-columns.js";
import { readId } from "../../src/import/cells.js";
import { dateReadings } from "../../src/import/dates.js";
import { numberReadings } from "../../src/import/numbers.js";
import { RepeatFilter } from "../../src/import/repeats.js";
import { RowIds } from "../../src/import/row-ids.js";

const seeded = { seed: 7, numRuns: 300 };

test("numbers read back as Intl writes them", () => {
  const locale = fc.constantFrom(
    ["en-US", "point"],
    ["en-IN", "point"],
    ["de-CH", "point"],
    ["de-DE", "comma"],
    ["fr-FR", "comma"],
    ["sv-SE", "comma"],
  );
  const agrees = fc.property(
    fc.integer(),
    locale,
    fc.boolean(),
    (cents, [name, mark], useGrouping) => {
      const text = (cents / 100).toLocaleString(name, { useGrouping });
      expect(numberReadings(mark)[0].read(text)).toBe(cents / 100);
    },
  );
  fc.assert(agrees, seeded);
});

test.each(["", "-", "1.2.3", "1,23,4", "0x10", "Infinity", "1e999", "10²", "12 kg", "1 2"])(
  "%j is no number",
  (text) => expect(numberReadings().map(({ read }) => read(text))).toEqual([undefined, undefined]),
);

test("times read back as Luxon writes them", () => {
  const spelling = fc.constantFrom(
    ["yyyy-MM-dd'T'HH:mm:ssZZ"],
    ["yyyy-MM-dd HH:mm:ss.SSS ZZZ"],
    ["yyyy/M/d H:mm:ssZZ"],
    ["dd.MM.yyyy HH:mm:ss ZZ"],
    ["EEE, dd MMM yyyy HH:mm:ss ZZZ"],
    ["MMMM d, yyyy 'at' h:mm:ss a ZZ"],
    ["d-MMM-yy HH:mm:ssZZ"],
    ["EEE MMM dd yyyy HH:mm:ss 'GMT'ZZZ '(Central European Standard Time)'"],
    ["EEE MMM dd HH:mm:ss ZZZ yyyy"],
    ["yyyy-MM-dd'T'HH:mm:ssZZ'[Europe/Paris]'"],
    ["yyyy-MM-dd HH:mm:ss ZZZ 'CET'"],
    ["X"],
    ["x"],
    ["x'000'"],
    ["d/M/yyyy H:mm:ssZZ", "day-first"],
    ["M/d/yy, h:mm:ss aZZ", "MM/DD/YY"],
    ["yy/MM/dd HH:mm:ssZZ", "year-first"],
    ["HH.mm.ss dd MM yyyy ZZ", "HH.mm.ss DD MM YYYY ZZ"],
    ["x", "milliseconds"],
  );
  const zone = fc.constantFrom("utc", "UTC+5:30", "UTC-8");
  const seconds = fc.integer({ min: 3e8, max: 2.1e9 });
  const agrees = fc.property(seconds, zone, spelling, (time, zone, [pattern, flag]) => {
    const text = DateTime.fromSeconds(time, { zone, locale: "en-US" }).toFormat(pattern);
    const times = dateReadings(flag, true).flatMap(({ read }) => read(text) ?? []);
    expect([...new Set(times)], text).toEqual([time * 1000]);
  });
  fc.assert(agrees, { ...seeded, numRuns: 1000 });
});

test.each(["Wed Jan 3 14:30:00 UTC 2024", "Wed Jan  3 14:30:00 2024"])("%j is a time", (text) =>
  expect(dateReadings(undefined, true)[0].read(text)).toBe(Date.UTC(2024, 0, 3, 14, 30)),
);

test.each([
  "Wed Jan 31 14:30:00 CST 2024",
  "2023-02-29",
  "2024-01-01 25:00",
  "13/13/2024",
  "1.2.10",
  "8-10-12",
  "45365",
  "1.70041E+12",
  "May 2024",
])("%j is no time", (text) =>
  expect(dateReadings(undefined, true).flatMap(({ read }) => read(text) ?? [])).toEqual([]),
);

test("an ID stays text, less a program's .0", () => {
  const ids = ["007", "17850.0", "1.10", "1.000", "007.0", "1e5"];
  expect(ids.map(readId)).toEqual(["007", "17850", "1.10", "1.000", "007.0", "1e5"]);
});

test("attributes are named in snake case", () => {
  const names = [
    "Variant Price",
    "unitPrice",
    "Weight (kg)",
    "In stock?",
    "Größe",
    "SEO Title",
    "#",
  ];
  expect(names.map(snakeCase).join(" ")).toBe(
    "variant_price unit_price weight_kg in_stock größe seo_title #",
  );
});

test("event IDs number identical rows as plain counting does, however small the filter", () => {
  const agrees = fc.property(
    fc.array(fc.nat(30), { maxLength: 80 }),
    fc.nat(200),
    (items, size) => {
      const events = items.map((item) => ({
        userId: "u",
        itemId: `${item}`,
        type: "view",
        numbers: {},
      }));
      const ids = new RowIds(new RepeatFilter(size));
      for (const event of events) ids.see(event);
      const given = events.map(ids.numbering({}));
      const counted = items.map((item, at) => items.slice(0, at).filter((i) => i === item).length);
      expect(given.map((id) => Number(id.split(".")[1]))).toEqual(counted);
      expect(new Set(given).size).toBe(items.length);
    },
  );
  fc.assert(agrees, seeded);
});

test("an event's ID stays what stored data has", () => {
  const key = { userId: "u", itemId: "i", type: "view", timeMs: 1000, numbers: { rating: 4 } };
  expect(new RowIds(new RepeatFilter(1)).numbering({})(key)).toBe("uuG6M7ej9z8PwjdWz8hJ.0");
});
