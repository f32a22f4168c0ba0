import { sum } from "es-toolkit/math";
import { expect, test } from "vitest";
import { Random } from "../../../src/tensor/random.js";
import { splitEvents, withRatingsFrom } from "../../../src/training/evaluation/split.js";
import { holdOut } from "../../../src/training/validation.js";
import { historiesOf, listsOf } from "../../support/histories.js";

const range = (from, count) => Array.from({ length: count }, (_, at) => from + at);
const targetsIn = ({ items }, cases) => cases.map(({ event }) => items[event]);

test.each([
  [
    "test",
    [6, 9],
    [
      [1, 2],
      [3, 4, 5],
      [7, 8],
    ],
  ],
  ["validation", [5, 8], [[1, 2], [3, 4], [7]]],
])(
  "leave-one-out keeps the %s events, and all later ones, out of the training",
  (name, targets, learned) => {
    const histories = historiesOf([
      [1, 2],
      [3, 4, 5, 6],
      [7, 8, 9],
    ]);
    const { training, cases } = splitEvents(histories, "leave-one-out", name);
    expect([targetsIn(histories, cases), listsOf(training)]).toEqual([targets, learned]);
  },
);

test.each([
  ["test", 6],
  ["validation", 5],
])("in the papers' split, the %s learns from neither of the last two events", (name, target) => {
  const histories = historiesOf([[3, 4, 5, 6]]);
  const { training, cases } = splitEvents(histories, "leave-two-out", name);
  expect([targetsIn(histories, cases), listsOf(training)]).toEqual([[target], [[3, 4]]]);
});

test("in the papers' split, a user with two orders is not tested on one that was learned", () => {
  const histories = historiesOf([
    [1, 2, 3, 4],
    [5, 6, 7, 8],
  ]);
  histories.orders.set([1, 1, 2, 2]);
  const { training, cases } = splitEvents(histories, "leave-two-out", "test");
  expect(targetsIn(histories, cases).toSorted()).toEqual([3, 8]);
  expect(listsOf(training)).toEqual([
    [1, 2],
    [5, 6],
  ]);
});

test.each([
  ["test", 36, [36, 37]],
  ["validation", 32, [32, 33]],
])("by time, nothing is learned from the %s period or after it", (name, cut, targets) => {
  // An event's item is its time. The last user comes too late to have a history.
  const histories = historiesOf([
    ...[0, 1].map((odd) => range(0, 19).map((at) => 2 * at + odd)),
    [38, 39],
  ]);
  histories.seconds.set(histories.items);
  const { training, cases } = splitEvents(histories, "time", name);
  expect(training.items.toSorted()).toEqual(Int32Array.from(range(0, cut)));
  expect(targetsIn(histories, cases)).toEqual(targets);
});

test.each([
  ["test", [98, 99], 98],
  ["validation", [96, 97], 96],
])(
  "the newest items leave the training, and the %s split asks for its share of them",
  (name, targets, left) => {
    // A later event does not make item 0 new.
    const histories = historiesOf([range(0, 100), [99, 0]]);
    const { training, cases, newItems } = splitEvents(histories, "new-items", name);
    expect(listsOf(training)).toEqual([range(0, left), [0]]);
    expect([targetsIn(histories, cases), [...newItems.asked].sort()]).toEqual([targets, targets]);
  },
);

test.each([
  ["leave-one-out", /^No user has the three events .* Import more events\.$/],
  [
    "time",
    /^No user has events both before and after 1970-01-01T00:01:00.000Z, .* or use --protocol leave-one-out\.$/,
  ],
  ["new-items", /^The newest 2% of the 2 items with events are too few/],
])("too little data for %s is an error that says what to do", (protocol, message) => {
  expect(() => splitEvents(historiesOf([[1], [2]]), protocol, "test")).toThrow(message);
});

test("events with no times cannot be split by time", () => {
  const histories = historiesOf([range(0, 200)]);
  histories.seconds.fill(5);
  expect(() => splitEvents(histories, "time", "test")).toThrow(/^All events have the same time/);
});

test.each([
  ["test", 16, 20],
  ["validation", 14, 16],
])(
  "per user, the %s part of 7:1:2 is one case, and nothing from it on is learned",
  (name, event, end) => {
    const { training, cases } = splitEvents(historiesOf([range(0, 20), [1, 2]]), "per-user", name);
    expect([cases, listsOf(training)]).toEqual([
      [{ start: 0, event, end }],
      [range(0, event), [1, 2]],
    ]);
  },
);

test("a least rating drops the lower ones, and keeps events with none", () => {
  const histories = historiesOf([[1, 2, 3]]);
  histories.ratings.set([3.5, 4]);
  expect(listsOf(withRatingsFrom(histories, 4))).toEqual([[2, 3]]);
});

/** Orders of one to four lines. Items keep arriving, and a till stamps an order's lines a minute apart. */
function randomOrders(userCount = 80) {
  const random = new Random(1);
  const users = range(0, userCount).map(() =>
    range(0, 1 + random.below(8)).map(() => 1 + random.below(4)),
  );
  const histories = historiesOf(users.map((sizes) => range(0, sum(sizes))));
  let [event, order] = [0, 0];
  for (const sizes of users) {
    for (const [at, size] of sizes.entries()) {
      const seconds = 600 * at + random.below(300);
      order++;
      for (const line of range(0, size)) {
        histories.items[event] = random.below(100 + 100 * at);
        histories.seconds[event] = seconds + 60 * line;
        histories.orders[event++] = order;
      }
    }
  }
  return histories;
}

test.each(
  ["leave-one-out", "time", "per-user", "new-items"].flatMap((protocol) =>
    ["test", "validation"].map((name) => [protocol, name]),
  ),
)("in %s, on %s, no line of an order is given or taught to predict another", (protocol, name) => {
  const histories = randomOrders();
  const { orders } = histories;
  const { training, cases } = splitEvents(histories, protocol, name);
  expect(cases.length).toBeGreaterThan(3);
  for (const { start, event, end } of cases) {
    const asked = [...orders.subarray(event, end)];
    expect(asked.filter((order) => orders.subarray(start, event).includes(order))).toEqual([]);
    // There the new items are what is held out, and the old ones of their orders are not asked for.
    if (protocol !== "new-items")
      expect(asked.filter((order) => training.orders.includes(order))).toEqual([]);
  }
});

test("a training's own validation holds out whole orders", () => {
  const { histories, training, cases } = holdOut(randomOrders(400), 1_000, new Random(1));
  const taught = new Set(training.orders);
  expect(cases.filter(({ event }) => taught.has(histories.orders[event]))).toEqual([]);
  expect(new Set(cases.map(({ event }) => histories.orders[event])).size).toBe(cases.length);
});
