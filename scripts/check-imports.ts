// Fails if an import in src/ points up the layout, or brings a library into the wrong layer.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { parseSync } from "oxc-parser";

// Top to bottom. Files directly in src/ are below all of them.
const layers = [
  "cli",
  "testing",
  "demo",
  "server",
  "resolvers",
  "jobs",
  "training",
  "lists",
  "shop",
  "access",
  "constraints",
  "import",
  "store",
  "models",
  "search",
  "semantic-ids",
  "engine",
  "tensor",
];

const libraryHomes: [RegExp, string[]][] = [
  [/^onnx/, ["tensor"]],
  [/^(@prisma\/|@electric-sql\/|pg$)/, ["store"]],
  [/^(graphql|@graphql-|@apollo\/)/, ["server", "resolvers"]],
];

function depthOf(file: string): number {
  return file.includes(sep) ? layers.indexOf(file.split(sep)[0]) : layers.length;
}

function faultsIn(root: string, file: string): string[] {
  const depth = depthOf(file);
  if (depth < 0) return ["its folder is not in the layout"];
  const source = readFileSync(join(root, file), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const targets = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap((e) => e.moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => source.slice(start + 1, end - 1)),
  ];
  return targets.flatMap((target) => {
    if (target.startsWith(".")) {
      return depthOf(join(dirname(file), target)) < depth ? `${target} is above it` : [];
    }
    const homes = libraryHomes.find(([pattern]) => pattern.test(target))?.[1];
    return homes?.includes(layers[depth]) === false
      ? `${target} belongs in ${homes.join(", ")}`
      : [];
  });
}

const root = process.argv[2] ?? "src";
const files = readdirSync(root, { recursive: true, encoding: "utf8" });
const faults = files
  .filter((file) => file.endsWith(".ts"))
  .flatMap((file) => faultsIn(root, file).map((fault) => `${file}: ${fault}`));
console.log(faults.join("\n") || "Imports point down the layout.");
process.exitCode = faults.length > 0 ? 1 : 0;
