// A program that prints why the device named by its argument cannot add, and fails, unless it can.

import type { Device } from "./device.js";
import { Graph } from "./graph.js";
import { add } from "./ops.js";
import { runOnce } from "./session.js";

const sum = add(new Graph().input("x", "float32", [1]), 1);
const x = { data: Float32Array.of(1), shape: [1] };
try {
  const results = await runOnce({ sum }, { x }, { device: process.argv[2] as Device });
  if (results.sum.data[0] !== 2) throw new Error(`1 + 1 gave ${results.sum.data[0]}`);
} catch (error) {
  console.log((error as Error).message);
  process.exitCode = 1;
}
