// UniTok's calibration loss. HSIC measures how much two sets of vectors depend on each other, here
// a domain's content and its latents. The loss makes that high, and equal across domains.

import type { Value } from "../tensor/graph.js";
import { mean } from "../tensor/layers.js";
import { add, div, exp, matmul, mul, reduceSum, sub, transpose } from "../tensor/ops.js";

/** tr(U H V H) / (n - 1)² for each domain, of inputs and latents [domain, n, any width]. */
export function hsic(inputs: Value, latents: Value): Value {
  const count = Number(inputs.shape[1]);
  const kernel = gaussianKernel(inputs);
  const rowMeans = mean(kernel, 2);
  const centered = add(sub(sub(kernel, rowMeans), transpose(rowMeans)), mean(rowMeans, 1));
  const trace = reduceSum(reduceSum(mul(centered, gaussianKernel(latents)), 2), 1);
  return div(trace, (count - 1) ** 2); // [domain]
}

/** The variance of the domains' figures less `beta` times their mean, as [1]. */
export function calibrationLoss(figures: Value, beta: number): Value {
  const gaps = sub(figures, mean(figures, 0));
  return sub(mean(mul(gaps, gaps), 0), mul(mean(figures, 0), beta));
}

/** Its width is the points' mean squared distance: with a fixed one it would be nearly constant. */
function gaussianKernel(points: Value): Value {
  const squares = reduceSum(mul(points, points), 2, true);
  const distances = sub(
    add(squares, transpose(squares)),
    mul(matmul(points, transpose(points)), 2),
  );
  return exp(div(distances, sub(-1e-9, mean(mean(distances, 2), 1))));
}
