// What lists earned, how experiments stand, and the traffic.

import { InputError } from "../errors.js";
import {
  type ArmsReport,
  type Period,
  phasesIn,
  reportOnArms,
} from "../lists/reports/arms-report.js";
import { bringUpToDate } from "../lists/reports/current.js";
import { type Earnings, type EarningsRequest, earningsOf } from "../lists/reports/earnings.js";
import { csvOf, namedItemsOf } from "../lists/reports/earnings-csv.js";
import type { Goal } from "../lists/reports/standings.js";
import { trafficOf } from "../lists/reports/traffic.js";
import { checkFirst } from "../lists/request.js";
import { memoize } from "../memoize.js";
import { isExperiment, listPhases, type Phase } from "../store/config/phases.js";
import { writeCatalog } from "../store/database/commit.js";
import {
  changeReportSettings,
  checkReportSettings,
  readReportSettings,
} from "../store/ledger/settings.js";
import type { Context } from "./context.js";
import type { Resolvers } from "./generated/schema.js";
import { followed, refused } from "./payloads.js";

export type ArmsReportSource = ArmsReport & { current: boolean };
export type EarningsSource = Earnings & { current: boolean };

const mostHours = 90 * 24;
const mostWaitMs = 10_000;

/** Once for a query, however many reports it asks for. */
const catchUp = memoize(({ db, shop }: Context) =>
  bringUpToDate(db, { logPages: () => shop.requests.flush(), mostMs: mostWaitMs }),
);

async function armsReport(
  context: Context,
  phases: Phase[],
  period?: Period,
): Promise<ArmsReportSource> {
  const current = await catchUp(context);
  return { ...(await reportOnArms(context.db, phases, period)), current };
}

async function earnings(context: Context, request: EarningsRequest): Promise<EarningsSource> {
  const current = await catchUp(context);
  return { ...(await earningsOf(context.db, request)), current };
}

function winnerOf(wanted: Goal): (report: ArmsReport) => string | null {
  return ({ verdicts }) => verdicts.find(({ goal }) => goal === wanted)?.winner ?? null;
}

export const reportResolvers: Resolvers = {
  Query: {
    earnings: (_, period, context) => earnings(context, period),
    reportSettings: (_, __, { db }) => readReportSettings(db.prisma),
    async traffic(_, { hours }, { db, shop }) {
      if (hours < 1 || hours > mostHours)
        throw new InputError(`hours is ${hours}. Give 1 to ${mostHours}.`);
      await shop.requests.flush();
      return trafficOf(db, hours);
    },
  },
  Mutation: {
    async setReportSettings(_, { input }, context) {
      const problem = checkReportSettings(input);
      if (problem) return refused(problem, "input");
      const { catalogVersion, settings } = await writeCatalog(context.db, async (write) => {
        await changeReportSettings(write, input);
        return { settings: await readReportSettings(write.tx) };
      });
      await followed(context, catalogVersion);
      return { settings, userErrors: [] };
    },
  },
  Placement: {
    earnings: ({ id }, period, context) => earnings(context, { ...period, placement: id }),
    report: async ({ id }, period, context) =>
      armsReport(context, phasesIn(await listPhases(context.db.prisma, id), period), period),
    async experiments({ id }, { first }, { db }) {
      checkFirst(first, db.limits);
      return (await listPhases(db.prisma, id)).filter(isExperiment).reverse().slice(0, first);
    },
  },
  Experiment: {
    id: ({ id }) => String(id),
    report: (phase, _, context) => armsReport(context, [phase]),
  },
  PlacementReport: {
    clickWinner: winnerOf("CLICKS"),
    conversionWinner: winnerOf("CONVERSIONS"),
    revenueWinner: winnerOf("REVENUE"),
    history: ({ history }) => history(),
  },
  Verdict: {
    daysLeft({ daysToFind }, { lift }) {
      if (lift <= 0)
        throw new InputError(`lift is ${lift}. Give a share above 0, such as 0.1 for a tenth.`);
      return daysToFind(lift);
    },
  },
  Earnings: {
    total: ({ total }) => total(),
    days: ({ days }) => days(),
    placements: ({ placements }) => placements(),
    positions: ({ positions }) => positions(),
    sources: ({ sources }) => sources(),
    items(source, { first }, { db }) {
      checkFirst(first, db.limits);
      return namedItemsOf(db, source, first);
    },
    csv: (source, { table }, { db, answer }) => answer.loadInTurn(() => csvOf(db, source, table)),
  },
};
