// A measured figure with its interval.

import type { ReactNode } from "react";

export interface Estimate {
  mean: number;
  margin: number;
}

export function EstimateCell({ estimate }: { estimate?: Estimate }): ReactNode {
  if (!estimate) return <td className="number">–</td>;
  return (
    <td className="number">
      {estimate.mean.toFixed(3)} <small>± {estimate.margin.toFixed(3)}</small>
    </td>
  );
}
