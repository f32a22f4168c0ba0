import fc from "fast-check";
import { expect, test } from "vitest";
import { epochBatches } from "../../src/models/generative/batches.js";
import { countExamples } from "../../src/models/histories.js";
import { indicesBelow } from "../../src/tensor/matrix.js";
import { Random } from "../../src/tensor/random.js";

test("an epoch holds each example once, and a window never spans users or lanes", () => {
  const size = fc.integer({ min: 1, max: 6 });
  const holds = fc.property(fc.array(fc.nat(15)), size, size, (lengths, lanes, laneLength) => {
    const offsets = new Int32Array(lengths.length + 1);
    for (const [user, length] of lengths.entries()) offsets[user + 1] = offsets[user] + length;
    // Each event has an item of its own, so an item says where it came from.
    const histories = { offsets, items: indicesBelow(offsets[lengths.length]) };

    const seen: number[] = [];
    for (const batch of epochBatches(histories, lanes, laneLength, new Random(1))) {
      for (const [at, window] of batch.windows.entries()) {
        if (window === 0) continue;
        seen.push(batch.targets[at]);
        const start = batch.windows.indexOf(window);
        expect(batch.inputs[at]).toBe(batch.inputs[start] + at - start);
        expect(batch.targets[at]).toBe(batch.inputs[at] + 1);
        expect(Math.floor(at / laneLength)).toBe(Math.floor(start / laneLength));
      }
    }
    const followers = [...histories.items].filter((event) => !offsets.includes(event));
    expect(seen.sort((a, b) => a - b)).toEqual(followers);
    expect(countExamples(histories)).toBe(followers.length);
  });
  fc.assert(holds, { seed: 7, numRuns: 200 });
});
