// Draws a benchmark's times for the docs.

import { writeFileSync } from "node:fs";
import { init } from "echarts";

/** `series` maps each bar's label to its milliseconds in each of the `groups`. */
export function drawTimes(
  file: URL,
  title: string,
  groups: string[],
  series: Map<string, number[]>,
): void {
  const chart = init(null, null, { renderer: "svg", ssr: true, width: 760, height: 340 });
  const label = { show: true, position: "right", formatter: "{c} ms" };
  chart.setOption({
    animation: false,
    backgroundColor: "#fff",
    title: { text: title, textStyle: { fontSize: 14 } },
    legend: { bottom: 0 },
    grid: { left: 170, right: 70, top: 45, bottom: 55 },
    xAxis: { type: "log" },
    yAxis: { type: "category", data: [...series.keys()], inverse: true },
    series: groups.map((name, at) => {
      const data = [...series.values()].map((times) => Number(times[at].toPrecision(2)));
      return { name, type: "bar", label, data };
    }),
  });
  writeFileSync(file, chart.renderToSVGString());
  chart.dispose();
}
