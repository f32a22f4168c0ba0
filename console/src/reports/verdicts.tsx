// How an experiment stands on each goal, in sentences.

import type { ReactNode } from "react";
import type { ExperimentResultsFragment, Goal } from "../generated/graphql";
import { percent, some } from "../ui/format";
import { Badge } from "../ui/states";

type Verdict = ExperimentResultsFragment["verdicts"][number];

const goalNames: Record<Goal, string> = {
  REVENUE: "Revenue per user",
  CONVERSIONS: "Conversions",
  CLICKS: "Clicks",
};

export function Verdicts({
  verdicts,
  isRunning,
}: {
  verdicts: Verdict[];
  isRunning: boolean;
}): ReactNode {
  return (
    <ul className="lines" aria-label="Verdicts">
      {verdicts.toReversed().map((verdict) => (
        <li key={verdict.goal}>
          <strong>{goalNames[verdict.goal]}:</strong>{" "}
          {verdict.winner != null && <Badge tone="good">Decided</Badge>}{" "}
          {sentenceOf(verdict, isRunning)}
        </li>
      ))}
    </ul>
  );
}

function sentenceOf(verdict: Verdict, isRunning: boolean): string {
  const { winner, leader, runnerUp, lead, daysLeft } = verdict;
  if (leader == null) return `Too little has happened to tell${isRunning ? " yet" : ""}.`;
  const margin = lead ? ` by ${percent(lead.value, 0)}` : "";
  if (winner != null) return `“${winner}” wins, and is ahead of “${runnerUp}”${margin}.`;
  const standing = `No winner. “${leader}” is ahead${margin}, which may be chance.`;
  if (daysLeft == null) return standing;
  if (daysLeft === 0) return `${standing} A difference of a tenth would likely have shown by now.`;
  const wait = daysLeft > 365 ? "over a year more" : `about ${some(daysLeft, "more day")}`;
  return `${standing} It is likely to need ${wait}.`;
}
