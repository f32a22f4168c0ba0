import { expect, test } from "vitest";
import { cosineSchedule, createAdamW } from "../../src/tensor/adamw.js";
import { Graph, type Value } from "../../src/tensor/graph.js";
import { add, mul, reduceSum, reshape, sub } from "../../src/tensor/ops.js";
import { Random } from "../../src/tensor/random.js";
import { TrainableWeights } from "../../src/tensor/weights.js";

/** One number of a weight, minimizing (value - 3)² as the paper writes it. */
class Reference {
  mean = 0;
  square = 0;
  constructor(public value: number) {}

  step(step: number, rate: number, decay: number) {
    const slope = 2 * (this.value - 3);
    this.mean = 0.9 * this.mean + 0.1 * slope;
    this.square = 0.98 * this.square + 0.02 * slope ** 2;
    const [mean, square] = [this.mean / (1 - 0.9 ** step), this.square / (1 - 0.98 ** step)];
    this.value -= rate * (mean / (Math.sqrt(square) + 1e-8) + decay * this.value);
  }
}

const distance = (x: Value) => reduceSum(reshape(mul(sub(x, 3), sub(x, 3)), [-1]), 0);

test("AdamW agrees with a plain reference, and moves only the touched rows of a table", async () => {
  const random = new Random(1);
  const weights = new TrainableWeights(new Graph(), random);
  const table = { data: random.noise(8, 1), shape: [4, 2] };
  const loss = [
    weights.get("matrix", [2, 3], { deviation: 1 }),
    weights.get("bias", [3], { fill: 1 }),
    weights.touchedRows("table", table),
  ]
    .map(distance)
    .reduce((a, b) => add(a, b));
  const actual = () => [weights.stored().matrix, weights.stored().bias, table];
  const expected = actual().map(({ data }) => Array.from(data, (value) => new Reference(value)));
  const [matrix, bias, cells] = expected;
  const untouched = table.data.slice(2, 4);

  const optimizer = await createAdamW(loss, weights, { weightDecay: 0.1, tableRateFactor: 2 });
  for (let step = 1; step <= 30; step++) {
    const [rate, rows] = [0.2 / Math.sqrt(step), step % 3 === 0 ? [3, 0] : [2]];
    const touched = rows.flatMap((row) => cells.slice(2 * row, 2 * row + 2));
    const before = [...matrix, ...bias, ...touched].reduce(
      (sum, { value }) => sum + (value - 3) ** 2,
      0,
    );
    expect(await optimizer.step({}, rate, Int32Array.from(rows))).toBeCloseTo(before, 3);
    for (const number of matrix) number.step(step, rate, 0.1);
    for (const number of bias) number.step(step, rate, 0);
    for (const number of touched) number.step(step, 2 * rate, 0.1);
  }
  await optimizer.release();

  expect(actual().map(({ data }) => [...data])).toEqual(
    expected.map((numbers) => numbers.map(({ value }) => expect.closeTo(value, 4))),
  );
  expect(table.data.slice(2, 4)).toEqual(untouched);
});

test("the rate rises from zero, and falls back to it", () => {
  const shares = [0, 0.015, 0.03, 0.5, 1].map(cosineSchedule);
  expect(shares).toEqual([0, 0.5, 1, 0.5, 0].map((share) => expect.closeTo(share, 2)));
});
