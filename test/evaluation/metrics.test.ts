import { expect, test } from "vitest";
import { metricsOf } from "../../src/evaluation/metrics.js";
import { leaveOneOut } from "../../src/evaluation/split.js";
import { historiesOf, listsOf } from "../support/histories.js";

test("recall, NDCG and fill equal figures worked out by hand", () => {
  const positions = [0, 2, 6, 14, -1];
  expect(
    metricsOf(positions.map((position) => ({ position, length: position < 0 ? 10 : 20 }))),
  ).toEqual({
    recall: { 5: 0.4, 10: 0.6, 20: 0.8 },
    ndcg: {
      5: 0.3,
      10: expect.closeTo((1.5 + 1 / 3) / 5, 9),
      20: expect.closeTo((1.75 + 1 / 3) / 5, 9),
    },
    fill: 0.9,
  });
});

const histories = historiesOf([
  [1, 2],
  [3, 4, 5, 6],
  [7, 8, 9],
]);

test.each([
  [
    "test",
    ["3,4,5 then 6", "7,8 then 9"],
    [
      [1, 2],
      [3, 4, 5],
      [7, 8],
    ],
  ],
  ["validation", ["3,4 then 5", "7 then 8"], [[1, 2], [3, 4], [7]]],
])(
  "the %s split keeps its events, and all later ones, out of the training",
  (split, expected, learned) => {
    const { training, cases } = leaveOneOut(histories, split);
    expect(listsOf(training)).toEqual(learned);
    expect(cases.map(({ history, target }) => `${history} then ${target}`)).toEqual(expected);
  },
);

test("too few events for a split is an error", () => {
  expect(() => leaveOneOut({ ...histories, offsets: Int32Array.of(0, 2) }, "test")).toThrow(
    /^No user has the three events/,
  );
});
