// What the lists of the shop, or of one placement, earned.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { graphql } from "../generated";
import type { EarningsFragment } from "../generated/graphql";
import { SelectField } from "../ui/form";
import { dayTime, figure, money, percent, some } from "../ui/format";
import { type Line, LineChart } from "../ui/line-chart";
import { Card, Stats } from "../ui/page";
import { Empty, Loaded, Notice } from "../ui/states";
import { EarningsTables } from "./earnings-tables";
import { ReportSettingsButton } from "./report-settings";

graphql(`
  fragment Earnings on Earnings {
    from to current timeZone attributionDays
    total { lists clicks conversions revenue shopRevenue revenueShare }
    days { day lists clicks conversions revenue revenueShare }
    placements { placement lists clicks conversions revenue }
    positions { position shown clicks conversions revenue }
    sources { source shown clicks conversions revenue }
    items(first: 10) { itemId title conversions revenue }
  }
`);
const earningsQuery = graphql(`
  query EarningsOf($days: Int!, $id: ID!, $isShop: Boolean!) {
    earnings(days: $days) @include(if: $isShop) { ...Earnings }
    placement(id: $id) @skip(if: $isShop) { earnings(days: $days) { ...Earnings } }
  }
`);

const periods: [string, string][] = [
  ["7", "Last 7 days"],
  ["30", "Last 30 days"],
  ["90", "Last 90 days"],
  ["365", "Last year"],
];

export function EarningsCard({ placement }: { placement?: string }): ReactNode {
  const [days, setDays] = useState("30");
  const query = useQuery(earningsQuery, {
    variables: { days: Number(days), id: placement ?? "", isShop: placement === undefined },
    pollInterval: 60_000,
  });
  return (
    <Card
      title="Earnings"
      actions={<SelectField label="Days" value={days} onChange={setDays} options={periods} />}
    >
      <Loaded query={query} what="the earnings">
        {(data) => {
          const earnings = data.earnings ?? data.placement?.earnings;
          return earnings && <Earnings earnings={earnings} placement={placement} />;
        }}
      </Loaded>
    </Card>
  );
}

export function StillCounting({ current }: { current: boolean }): ReactNode {
  if (current) return null;
  return (
    <Notice tone="warn">
      Some events are still being counted, so these figures will change. Look again in a few
      minutes.
    </Notice>
  );
}

function Earnings({
  earnings,
  placement,
}: {
  earnings: EarningsFragment;
  placement?: string;
}): ReactNode {
  const { total, days, attributionDays, timeZone } = earnings;
  const method = (
    <small>
      A list earns a purchase that names it, or that follows a click on the item there within{" "}
      {some(attributionDays, "day")}. Returns are taken off. Days are those of {timeZone}.{" "}
      <ReportSettingsButton saved={{ attributionDays, timeZone }} />
    </small>
  );
  if (total.lists + total.clicks + total.conversions === 0 && total.revenue === 0)
    return (
      <>
        <Empty>
          No storefront has asked for {placement ? "this placement" : "a list"} on these days. Have
          it send each list's <code>requestId</code> with the clicks on it.
        </Empty>
        {method}
      </>
    );
  const line = (name: string, key: Exclude<keyof (typeof days)[0], "day">): Line => ({
    name,
    points: days.map((one) => [dayTime(one.day), one[key]]),
  });
  return (
    <>
      <StillCounting current={earnings.current} />
      <Stats
        figures={{
          Revenue: money(total.revenue),
          "Share of all revenue": total.revenueShare == null ? null : percent(total.revenueShare),
          Conversions: figure(total.conversions),
          Clicks: figure(total.clicks),
          Lists: figure(total.lists),
        }}
      />
      <div className="grid">
        <LineChart title="Revenue by day" lines={[line("Revenue", "revenue")]} />
        <LineChart
          title="Share of all revenue"
          lines={[line("Share", "revenueShare")]}
          format={percent}
        />
        <LineChart
          title="By day"
          isCount
          lines={[
            line("Lists", "lists"),
            line("Clicks", "clicks"),
            line("Conversions", "conversions"),
          ]}
        />
      </div>
      <EarningsTables earnings={earnings} placement={placement} />
      {method}
    </>
  );
}
