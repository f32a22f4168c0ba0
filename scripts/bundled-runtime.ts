// The package carries its own copy of ONNX Runtime, less the install script. On Linux that script
// downloads CUDA's libraries, and fails the whole install where it cannot.

import { readFileSync, writeFileSync } from "node:fs";

const path = "node_modules/onnxruntime-node/package.json";
const manifest = JSON.parse(readFileSync(path, "utf8"));
writeFileSync(path, `${JSON.stringify({ ...manifest, scripts: undefined }, null, 2)}\n`);
