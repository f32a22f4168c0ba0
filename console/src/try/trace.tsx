// A picture of the beam's way through the trie.

import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { graphql } from "../generated";
import type { TracedLevelFragment } from "../generated/graphql";
import { figure, percent } from "../ui/format";
import { Card, Scroller } from "../ui/page";
import { Empty, Loaded } from "../ui/states";
import type { ListRequest } from "./use-list";

graphql(`
  fragment TracedLevel on TraceLevel {
    keptCount cutCount
    branches { codes score itemCount eligibleCount example { id title } }
  }
`);
const traceQuery = graphql(`
  query Trace($userId: ID, $recentItemIds: [ID!], $placement: ID, $where: ItemFilter, $options: RecommendationOptions) {
    recommendations(userId: $userId, recentItemIds: $recentItemIds, placement: $placement, where: $where, options: $options, preview: true) {
      trace(first: 8) { ...TracedLevel }
    }
  }
`);

type Branch = TracedLevelFragment["branches"][number];

const [boxWidth, boxHeight, gapWidth, rowHeight, top] = [272, 42, 64, 50, 30];
const mostLetters = 34;

export function Trace({ request }: { request: ListRequest }): ReactNode {
  const trace = useQuery(traceQuery, { variables: request });
  return (
    <Card
      title="The beam's way through the trie"
      lead="The model writes an item's ID one code at a time. These are its likeliest branches, each with one of its items. A dashed branch was cut: all its items are filtered out or already seen. A second stage then ranks what the beam found together with items like the history's, so the list can differ."
    >
      <Loaded query={trace} what="the search">
        {({ recommendations }) =>
          recommendations?.trace ? (
            <Tree levels={recommendations.trace} />
          ) : (
            <Empty>
              Only a generative model walks the trie, and it needs a history. Choose such a model,
              and a user or an item.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Tree({ levels }: { levels: TracedLevelFragment[] }): ReactNode {
  const rowCount = Math.max(...levels.map(({ branches }) => branches.length));
  const middles = new Map([["", top + (rowCount * rowHeight) / 2]]);
  const parentMiddle = ({ codes }: Branch): number =>
    middles.get(codes.slice(0, -1).join()) as number;
  // Under their parents' order, so that no two lines cross.
  const columns = levels.map(({ branches }) => {
    const sorted = branches.toSorted((a, b) => parentMiddle(a) - parentMiddle(b));
    for (const [row, { codes }] of sorted.entries())
      middles.set(codes.join(), top + (row + 0.5) * rowHeight);
    return sorted;
  });
  const width = levels.length * (boxWidth + gapWidth) + 2;
  const summary = levels.map(
    ({ keptCount, cutCount }, at) =>
      `Code ${at + 1}: ${figure(keptCount)} kept, ${figure(cutCount)} cut`,
  );
  return (
    <Scroller label="The trie">
      <svg
        className="trie"
        viewBox={`-6 0 ${width + 6} ${top + rowCount * rowHeight}`}
        style={{ minWidth: 0.85 * width }}
        role="img"
        aria-label={summary.join(". ")}
      >
        {columns.map((branches, level) => (
          <g key={summary[level]} transform={`translate(${level * (boxWidth + gapWidth)})`}>
            <text className="level" x={gapWidth} y={16}>
              {summary[level]}
            </text>
            {branches.map((branch) => (
              <Twig
                key={branch.codes.join()}
                branch={branch}
                from={parentMiddle(branch)}
                to={middles.get(branch.codes.join()) as number}
              />
            ))}
          </g>
        ))}
        <circle cy={middles.get("")} r={5} />
      </svg>
    </Scroller>
  );
}

function Twig({
  branch: { codes, score, itemCount, eligibleCount, example },
  from,
  to,
}: {
  branch: Branch;
  from: number;
  to: number;
}): ReactNode {
  const title = example?.title || example?.id || "A deleted item";
  const letters = [...title];
  const share = Math.exp(score);
  return (
    <g className={eligibleCount > 0 ? "kept" : "cut"}>
      <title>{title}</title>
      <path
        d={`M0 ${from}C${gapWidth / 2} ${from} ${gapWidth / 2} ${to} ${gapWidth} ${to}`}
        strokeWidth={1 + 7 * Math.sqrt(share)}
      />
      <rect x={gapWidth} y={to - boxHeight / 2} width={boxWidth} height={boxHeight} rx={7} />
      <text x={gapWidth + 10} y={to - 4}>
        {letters.length > mostLetters ? `${letters.slice(0, mostLetters - 1).join("")}…` : title}
      </text>
      <text className="detail" x={gapWidth + 10} y={to + 12}>
        {codes.join("·")} — {percent(share)} —{" "}
        {eligibleCount > 0
          ? `${figure(eligibleCount)} of ${figure(itemCount)} eligible`
          : `cut, ${figure(itemCount)} not eligible`}
      </text>
    </g>
  );
}
