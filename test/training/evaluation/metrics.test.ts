import { expect, test } from "vitest";
import { Tally } from "../../../src/training/evaluation/metrics.js";
import { historiesOf } from "../../support/histories.js";

const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);
const close = (mean, margin) => ({
  mean: expect.closeTo(mean, 9),
  margin: expect.closeTo(margin, 9),
});
const labels = range(0, 50).map((row) => new Set(["all", row % 2]));
const isEligible = new Uint8Array(50).fill(1, 0, 40);

function metricsOf(lists, cases, ...runs) {
  const tally = new Tally(historiesOf(lists), { isEligible, cases }, labels);
  for (const run of runs) tally.add(run.map((rows) => ({ rows })));
  return tally.metrics();
}

test("the figures equal those worked out separately", () => {
  const metrics = metricsOf(
    [10, 12, 16, 24, 39].map((target) => [0, target]),
    range(0, 5).map((user) => ({ start: 2 * user, event: 2 * user + 1 })),
    [...Array(4).fill(range(10, 20)), range(10, 10)],
  );
  expect([1, 5, 10, 20].map((k) => metrics.recall[k].mean)).toEqual([0.2, 0.4, 0.6, 0.8]);
  expect(metrics.recall[10]).toEqual(close(0.6, 1.96 * Math.sqrt((0.6 * 0.4) / 4)));
  expect([5, 10, 20].map((k) => metrics.ndcg[k].mean)).toEqual(
    [1.5, 1.5 + 1 / 3, 1.75 + 1 / 3].map((sum) => expect.closeTo(sum / 5, 9)),
  );
  expect(metrics).toMatchObject({
    fill: expect.closeTo(0.9, 9),
    invalid: 0,
    coverage: 10 / 40,
    // Of 45 pairs, 25 share one label of three.
    diversity: { 10: close((25 / 45) * (2 / 3), 0) },
  });
});

test("a seen, a forbidden and a repeated entry are each invalid", () => {
  expect(metricsOf([[0, 1]], [{ start: 0, event: 1 }], [[0, 45, 7, 7, 8]]).invalid).toBe(3 / 5);
});

test("seeds are averaged, and one user's cases do not narrow the interval", () => {
  const cases = [0, 3].flatMap((start) => [1, 2].map((step) => ({ start, event: start + step })));
  const metrics = metricsOf(
    [
      [0, 1, 2],
      [0, 1, 2],
    ],
    cases,
    [[1], [2], [9], [9]],
    Array(4).fill([9]),
  );
  expect(metrics.runs.map(({ recall }) => recall)).toEqual([0.5, 0]);
  expect(metrics.recall[10]).toEqual(close(0.25, 1.96 * 0.25));
});

test("a case with several items to predict counts its share of them, and of its history's labels", () => {
  const { recall, ndcg, historyCoverage } = metricsOf(
    [[0, 1, 2, 3, 4, 45]],
    [{ start: 0, event: 2, end: 6 }],
    [[2, 8, 4]],
  );
  expect([recall[1].mean, recall[5].mean, ndcg[1].mean]).toEqual([1 / 3, 2 / 3, 1]);
  expect(ndcg[5].mean).toBeCloseTo(1.5 / (1.5 + 1 / Math.log2(3)), 9);
  expect(historyCoverage[5].mean).toBe(2 / 3);
});
