// What each arm of a placement led to, and whether one of them is better than chance explains.

import { groupBy } from "../../group-by.js";
import { isExperiment, type Phase } from "../../store/config/phases.js";
import type { Database } from "../../store/database/database.js";
import { type ArmResults, resultsOfPart, resultsOfPhases } from "../../store/ledger/arm-results.js";
import type { ArmSum } from "../../store/ledger/arm-sums.js";
import { Calendar, dayMs, dayText } from "../../store/ledger/days.js";
import { readReportSettings } from "../../store/ledger/settings.js";
import { type Goal, goals, type Standing, Standings } from "./standings.js";
import type { Verdict } from "./verdicts.js";

export interface ArmReport extends Standing {
  requests: number;
  clicks: number;
  conversions: number;
  revenue: number;
}

export interface GoalVerdict extends Omit<Verdict, "growthToFind"> {
  goal: Goal;
  /** Null if the experiment is over, or has too little to tell. */
  daysToFind(lift: number): number | null;
}

export interface ArmsReport {
  since: Date;
  arms: ArmReport[];
  /** Empty unless the period holds exactly one experiment. */
  verdicts: GoalVerdict[];
  spendingCap: number | null;
  splitWarning: string | null;
  /** How the arms stood at the end of each day on which something changed. */
  history(): { day: string; arms: Standing[] }[];
}

export interface Period {
  since?: Date | null;
  until?: Date | null;
}

const mostDaysLeft = 3_650;

/** With no `since`, the phase of now. After endExperiment also the experiment, until another starts. */
export function phasesIn(all: Phase[], { since, until }: Period): Phase[] {
  const [before, now] = [all.at(-2), all[all.length - 1]];
  const phases = since
    ? all.filter(({ startedAt, endedAt }) => startedAt >= since || !endedAt || endedAt > since)
    : all.slice(before?.kept != null && !isExperiment(now) ? -2 : -1);
  // A period that ends as an experiment did has nothing of the one that began at that moment.
  return phases.filter(
    ({ startedAt }, at) => !until || (at === 0 ? startedAt <= until : startedAt < until),
  );
}

export async function reportOnArms(
  db: Database,
  phases: Phase[],
  period: Period = {},
): Promise<ArmsReport> {
  const now = new Date(db.clock());
  const [since, until] = [period.since ?? phases.at(0)?.startedAt ?? now, period.until ?? now];
  const { totals, sums } = await readResults(db, phases, period, now);
  const experiments = phases.filter(isExperiment);
  const experiment = experiments.length === 1 ? experiments[0] : undefined;
  const shares = experiment?.arms ?? [];
  const all = new Standings(shares).add(sums);
  const tested = new Standings(shares).add(
    sums.filter(({ phaseId }) => phaseId === experiment?.id),
  );

  const names = new Set([
    ...phases.flatMap(({ arms }) => arms.map(({ name }) => name)),
    ...totals.map(({ arm }) => arm),
  ]);
  const arms = Array.from(names, (name): ArmReport => {
    const sumOf = (figure: "lists" | "clicks" | "conversions" | "revenue"): number =>
      totals.reduce((sum, total) => sum + (total.arm === name ? total[figure] : 0), 0);
    const [requests, clicks, conversions] = [sumOf("lists"), sumOf("clicks"), sumOf("conversions")];
    return { ...all.of(name), requests, clicks, conversions, revenue: sumOf("revenue") };
  });

  const daysRun = (+until - Math.max(+since, Number(experiment?.startedAt))) / dayMs;
  const verdicts = (experiment ? goals : []).map((goal): GoalVerdict => {
    const { growthToFind, ...verdict } = tested.verdictOn(goal);
    function daysToFind(lift: number): number | null {
      if (experiment?.endedAt) return null;
      const growth = verdict.winner === null ? growthToFind(lift) : 1;
      if (growth === undefined) return null;
      return growth <= 1 ? 0 : Math.min(mostDaysLeft, Math.ceil((growth - 1) * daysRun) || 1);
    }
    return { ...verdict, goal, daysToFind };
  });
  return {
    since,
    arms,
    verdicts,
    spendingCap: tested.spendingCap ?? null,
    splitWarning: tested.splitWarning,
    history: () => historyOf(new Standings(shares), [...names], sums),
  };
}

async function readResults(
  db: Database,
  phases: Phase[],
  { since, until }: Period,
  now: Date,
): Promise<ArmResults> {
  const isWhole = ({ startedAt, endedAt }: Phase): boolean =>
    !(since && since > startedAt) && !(until && until < (endedAt ?? now));
  const results = [await resultsOfPhases(db, phases.filter(isWhole))];
  for (const phase of phases.filter((one) => !isWhole(one))) {
    const end = phase.endedAt ?? now;
    const part = { phase, since: since ?? phase.startedAt, until: until ?? now };
    const { timeZone } = await readReportSettings(db.prisma);
    const day = new Calendar(timeZone).dayOf(Math.min(+end, +part.until));
    results.push(await resultsOfPart(db, { ...part, day }));
  }
  return {
    totals: results.flatMap(({ totals }) => totals),
    sums: results.flatMap(({ sums }) => sums),
  };
}

function historyOf(
  standings: Standings,
  names: string[],
  sums: ArmSum[],
): ReturnType<ArmsReport["history"]> {
  const days = [...groupBy(sums, ({ day }) => day)].sort(([a], [b]) => a - b);
  return days.map(([day, changes]) => {
    standings.add(changes);
    return { day: dayText(day), arms: names.map((name) => standings.of(name)) };
  });
}
