// A program that fails unless the device named by its argument can add.

import type { Device } from "./device.js";
import { Graph } from "./graph.js";
import { add } from "./ops.js";
import { runOnce } from "./session.js";

const sum = add(new Graph().input("x", "float32", [1]), 1);
const x = { data: Float32Array.of(1), shape: [1] };
const results = await runOnce({ sum }, { x }, { device: process.argv[2] as Device });
process.exitCode = results.sum.data[0] === 2 ? 0 : 1;
