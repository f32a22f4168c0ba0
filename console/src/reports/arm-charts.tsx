// Each arm's figures and intervals, as they stood at the end of each day.

import type { ReactNode } from "react";
import type { ExperimentResultsFragment } from "../generated/graphql";
import { dayTime, percent } from "../ui/format";
import { type Line, LineChart } from "../ui/line-chart";

type Figure = "clickRate" | "conversionRate" | "cappedRevenuePerUser";

export function ArmCharts({ history }: Pick<ExperimentResultsFragment, "history">): ReactNode {
  const linesOf = (figure: Figure): Line[] =>
    history[0].arms.map(({ arm }, at) => {
      const days = history.filter(({ arms }) => arms[at].users > 0);
      const rates = days.map(({ day, arms }) => ({ x: dayTime(day), ...arms[at][figure] }));
      return {
        name: arm ?? "No arm",
        points: rates.map(({ x, value }) => [x, value]),
        band: rates.map(({ x, low, high }) => [x, low, high]),
      };
    });
  return (
    <div className="grid">
      <LineChart title="Revenue per user" lines={linesOf("cappedRevenuePerUser")} />
      <LineChart title="Conversions" lines={linesOf("conversionRate")} format={percent} />
      <LineChart title="Clicks" lines={linesOf("clickRate")} format={percent} />
    </div>
  );
}
