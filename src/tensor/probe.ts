// A program that fails unless the device named by its argument can add.

import type { Device } from "./device.js";
import { Graph } from "./graph.js";
import { add } from "./ops.js";
import { withSession } from "./session.js";

const sum = add(new Graph().input("x", "float32", [1]), 1);
const results = await withSession({ sum }, { device: process.argv[2] as Device }, (session) =>
  session.run({ x: { data: Float32Array.of(1), shape: [1] } }),
);
process.exitCode = results.sum.data[0] === 2 ? 0 : 1;
