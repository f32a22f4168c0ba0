// A product with a constant matrix in 8-bit integers, which a CPU does about twice as fast.

import type { Value } from "./graph.js";
import { add, div, max, mul, reduceMax } from "./ops.js";

/** Seven bits, since with eight a processor without VNNI can overflow in the sum of two products. */
const largestWeight = 63;
const domain = "com.microsoft";

/** As `matmul`, to about two digits. It runs only on the CPU, and has no gradient. */
export function integerMatmul(x: Value, { graph, source, shape }: Value): Value {
  if (source.kind !== "constant") throw new Error("Only a constant matrix can be quantized.");
  const [data, [rows, columns]] = [source.data as Float32Array, shape.map(Number)];
  const scales = new Float32Array(columns).fill(1e-12);
  for (let at = 0; at < data.length; at++)
    scales[at % columns] = Math.max(scales[at % columns], Math.abs(data[at]) / largestWeight);
  const weights = new Int8Array(data.length);
  for (let at = 0; at < data.length; at++)
    weights[at] = Math.round(data[at] / scales[at % columns]);
  // The runtime takes one scale for all of x, so one row's large numbers would drown the other rows.
  const sizes = add(reduceMax(max(x, mul(x, -1)), -1, true), 1e-12);
  const product = graph.value(
    {
      kind: "spliced",
      inputs: [div(x, sizes), graph.constant(weights, [rows, columns]), graph.constant(scales)],
      write({ node, opsetImport }, name, input): void {
        if (!opsetImport.some((opset) => opset.domain === domain))
          opsetImport.push({ domain, version: 1 });
        node.push({ opType: "DynamicQuantizeMatMul", domain, input, output: [name] });
      },
    },
    "float32",
    [...x.shape.slice(0, -1), columns],
  );
  return mul(product, sizes);
}
