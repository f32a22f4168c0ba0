import fc from "fast-check";
import { expect, test } from "vitest";
import { epochLanes } from "../../src/models/lanes.js";
import { Random } from "../../src/tensor/random.js";
import { historiesOf } from "../support/histories.js";

test("an epoch holds each event once, and a window never spans users or lanes", () => {
  const size = fc.integer({ min: 1, max: 6 });
  const holds = fc.property(
    fc.array(fc.nat(15)),
    size,
    size,
    fc.nat(1),
    (lengths, lanes, length, tail) => {
      // An event's item names its user.
      const histories = historiesOf(lengths.map((count, user) => Array(count).fill(user)));
      const { items } = histories;
      const seen: number[] = [];
      for (const { events, windows, size } of epochLanes(
        histories,
        { lanes, length, tail },
        new Random(1),
      )) {
        expect(size).toBe(windows.filter(Boolean).length);
        for (const [at, window] of windows.entries()) {
          if (window === 0) continue;
          seen.push(events[at]);
          const start = windows.indexOf(window);
          expect([events[at], items[events[at]]]).toEqual([
            events[start] + at - start,
            items[events[start]],
          ]);
          expect(Math.floor(at / length)).toBe(Math.floor(start / length));
        }
      }
      const expected = [...items.keys()].filter((event) => items[event + tail] === items[event]);
      expect(seen.sort((a, b) => a - b)).toEqual(expected);
    },
  );
  fc.assert(holds, { seed: 7, numRuns: 200 });
});
