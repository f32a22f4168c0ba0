// A small chart of a few lines.

import { scaleLinear, scaleTime } from "d3-scale";
import type { ReactNode } from "react";
import { figure } from "./format";

export interface Line {
  name: string;
  /** In the order of x. A null leaves a gap. */
  points: [x: number, y: number | null | undefined][];
  /** An interval around it. The early ones of an experiment are wide, so the chart may cut them. */
  band?: [x: number, low: number, high: number][];
}

interface ChartProps {
  title: string;
  lines: Line[];
  /** What x counts. Without it, x is a time in milliseconds. */
  unit?: string;
  isCount?: boolean;
  format?(y: number): string;
}

/** Midnight is shown as its day. */
function timeText(time: Date): string {
  const isDay = time.getHours() === 0 && time.getMinutes() === 0;
  return time.toLocaleString(
    undefined,
    isDay ? { month: "short", day: "numeric" } : { timeStyle: "short" },
  );
}

const [width, height, styleCount] = [360, 160, 5];
const margin = { left: 48, right: 18, top: 10, bottom: 24 };

export function LineChart({
  title,
  lines,
  unit,
  isCount,
  format = (y) => figure(y, 3),
}: ChartProps): ReactNode {
  const all = lines.flatMap(({ points }) => points);
  const [xs, ys] = [all.map(([x]) => x), all.flatMap(([, y]) => y ?? [])];
  const [domain, range] = [
    [Math.min(...xs), Math.max(...xs)],
    [margin.left, width - margin.right],
  ];
  const x = scaleLinear(domain, range);
  const highs = lines.flatMap(({ band = [] }) => band.at(-1)?.[2] ?? []);
  const y = scaleLinear(
    [Math.min(...ys, 0), Math.max(...ys, ...highs, 0) || 1],
    [height - margin.bottom, margin.top],
  )
    .nice(4)
    .clamp(true);
  const marks = y.ticks(4).filter((mark) => !isCount || Number.isInteger(mark));
  const times = scaleTime(domain, range);
  const ticks = unit
    ? x.ticks(5).map((at): [number, string] => [at, figure(at, 1)])
    : times.ticks(4).map((at): [number, string] => [Number(at), timeText(at)]);
  const pathOf = ({ points }: Line): string =>
    points
      .map(([at, value], index) =>
        value == null ? "" : `${points[index - 1]?.[1] == null ? "M" : "L"}${x(at)} ${y(value)}`,
      )
      .join("");
  const outlineOf = (band: NonNullable<Line["band"]>): string =>
    [
      ...band.map(([at, low]) => `${x(at)},${y(low)}`),
      ...band.toReversed().map(([at, , high]) => `${x(at)},${y(high)}`),
    ].join(" ");
  const loneOf = ({ points }: Line): Line["points"] =>
    points.filter(
      ([, value], index) =>
        value != null && points[index - 1]?.[1] == null && points[index + 1]?.[1] == null,
    );
  const summary =
    ys.length > 0 ? `from ${format(Math.min(...ys))} to ${format(Math.max(...ys))}` : "no values";
  return (
    <figure className="chart">
      <figcaption>
        {title} {unit && <small>by {unit}</small>}
        {lines.length > 1 &&
          lines.map(({ name }, at) => (
            <small key={name} className={`legend series-${at % styleCount}`}>
              {name}
            </small>
          ))}
      </figcaption>
      <svg viewBox={`0 0 ${width} ${height}`} role="img" aria-label={`${title}: ${summary}`}>
        {marks.map((value) => (
          <g key={value} transform={`translate(0 ${y(value)})`}>
            <line x1={range[0]} x2={range[1]} />
            <text x={margin.left - 6} dy="0.32em" textAnchor="end">
              {format(value)}
            </text>
          </g>
        ))}
        {ticks.map(([at, text]) => (
          <text key={at} x={x(at)} y={height - 6} textAnchor="middle">
            {text}
          </text>
        ))}
        {lines.map((line, index) => (
          <g key={line.name} className={`series-${index % styleCount}`}>
            {line.band && <polygon points={outlineOf(line.band)} />}
            <path d={pathOf(line)} />
            {loneOf(line).map(([at, value]) => (
              <circle key={at} cx={x(at)} cy={y(value as number)} r={4} />
            ))}
          </g>
        ))}
      </svg>
    </figure>
  );
}
