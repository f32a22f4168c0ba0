import { expect, test } from "vitest";
import { Graph } from "../../src/tensor/graph.js";
import { Random } from "../../src/tensor/random.js";
import { Dropout } from "../../src/tensor/random-inputs.js";
import { floatsOf, withSession } from "../../src/tensor/session.js";

test("dropout zeroes its share, keeps the mean, and differs from step to step", async () => {
  const dropout = new Dropout(0.75, new Random(1));
  const y = dropout.apply(new Graph().constant(new Float32Array(10_000).fill(1), [100, 100]));
  const [first, second] = await withSession({ y }, {}, async (session) => [
    floatsOf((await session.run(dropout.feeds())).y),
    floatsOf((await session.run(dropout.feeds())).y),
  ]);
  expect(new Set(first)).toEqual(new Set([0, 4]));
  expect(first.reduce((sum, number) => sum + number) / first.length).toBeCloseTo(1, 1);
  expect(second).not.toEqual(first);
});
