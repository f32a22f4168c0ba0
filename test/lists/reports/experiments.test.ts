import { expect, test } from "vitest";
import { Dice } from "../../../src/demo/dice.js";
import { judge } from "../../../src/lists/placements/report.js";
import { armOf } from "../../../src/lists/placements/resolve.js";
import { temporaryDatabase } from "../../support/database.js";
import { startServer } from "../../support/server.js";

/** Users differ widely in how often they come and click, so their requests are far from independent. */
function visitsOf(dice, rate) {
  const own = rate * (dice.chance(0.2) ? 4 : 0.25);
  return Array.from({ length: Math.ceil(dice.between(0, 1) ** 3 * 30) }, () => dice.chance(own));
}

function simulate(dice, rates, users) {
  return judge(
    rates.map((rate, at) => {
      const sums = {
        arm: `${at}`,
        users,
        units: users,
        n: 0,
        nn: 0,
        clicks: { events: 0, y: 0, yy: 0, ny: 0 },
      };
      for (let user = 0; user < users; user++) {
        const visits = visitsOf(dice, rate);
        const [n, y] = [visits.length, visits.filter(Boolean).length];
        for (const [name, value] of Object.entries({ n, nn: n * n })) sums[name] += value;
        for (const [name, value] of Object.entries({ y, yy: y * y, ny: n * y }))
          sums.clicks[name] += value;
      }
      return { ...sums, conversions: sums.clicks };
    }),
  );
}

test("with equal arms a winner is claimed in about 1 test of 20, and 95% of the intervals hold the true rate", () => {
  const dice = new Dice(1);
  const reports = Array.from({ length: 1000 }, () => simulate(dice, [0.1, 0.1], 300));
  const shareOf = (holds) => reports.filter(holds).length / reports.length;
  expect(Math.abs(shareOf(({ clickWinner }) => clickWinner !== null) - 0.05)).toBeLessThan(0.02);
  expect(
    Math.abs(
      shareOf(({ arms: [{ clickRate }] }) => clickRate.low < 0.1 && clickRate.high > 0.1) - 0.95,
    ),
  ).toBeLessThan(0.025);
});

test("more equal arms do not make a false winner more likely", () => {
  const dice = new Dice(2);
  const winners = Array.from(
    { length: 200 },
    () => simulate(dice, Array(5).fill(0.1), 200).clickWinner,
  );
  expect(winners.filter(Boolean).length).toBeLessThanOrEqual(10);
});

test("users fall into arms by weight, and a changed weight moves users only into that arm", () => {
  const armsWith = (last) => [1, 2, last].map((weight, at) => ({ name: `${at}`, weight }));
  const [before, after] = [1, 3].map((last) =>
    Array.from({ length: 8000 }, (_, user) => armOf("home", armsWith(last), `${user}`).name),
  );
  expect(["0", "1", "2"].map((name) => before.filter((one) => one === name).length / 8000)).toEqual(
    [0.25, 0.5, 0.25].map((share) => expect.closeTo(share, 1.5)),
  );
  expect(new Set(after.filter((name, user) => name !== before[user]))).toEqual(new Set(["2"]));
});

test("on traffic through the API, the report counts each arm exactly and finds the better one", async () => {
  const api = await startServer(await temporaryDatabase());
  await api.upsertItems([{ id: "a" }]);
  await api.upsertPlacement("home", { arms: ["old", "new"].map((name) => ({ name, weight: 1 })) });
  const dice = new Dice(3);
  const expected = Object.fromEntries(
    ["old", "new"].map((arm) => [arm, { arm, users: 0, requests: 0, clicks: 0, conversions: 0 }]),
  );
  const events = [];
  for (let user = 0; user < 200; user++) {
    const userId = `u${user}`;
    const pages = await Promise.all(
      [0, 1, 2].map(() => api.recommend({ placement: "home", userId })),
    );
    const own = expected[pages[0].arm];
    own.users++;
    for (const { requestId, arm } of pages) {
      own.requests++;
      const types = [
        "impression",
        dice.chance(arm === "new" ? 0.4 : 0.15) && ++own.clicks && "view",
        dice.chance(0.1) && ++own.conversions && "purchase",
      ];
      events.push(
        ...types
          .filter(Boolean)
          .map((type) => ({ id: `${requestId} ${type}`, userId, itemId: "a", type, requestId })),
      );
    }
  }
  await api.recordEvents([...events, ...events.slice(0, 50)]);
  await api.recommend({ placement: "home" });
  await api.ask('{ recommendations(placement: "home", userId: "u1", preview: true) { arm } }');
  const { placement, traffic } = await api.ask(`{
    placement(id: "home") { report { clickWinner conversionWinner arms { arm users requests clicks conversions } } }
    traffic { total { lists fill popularShare } } }`);
  expect(placement.report).toEqual({
    clickWinner: "new",
    conversionWinner: null,
    arms: [
      expected.old,
      expected.new,
      { arm: null, users: 0, requests: 1, clicks: 0, conversions: 0 },
    ],
  });
  expect(traffic.total).toEqual({ lists: 601, fill: 0.1, popularShare: 1 });
});
