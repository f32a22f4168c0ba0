// Fails if an import in src/ points up the layout, brings a library into the wrong layer, or is part
// of a circle of files that import each other. Imports of types count like any other.

import { readdirSync } from "node:fs";
import { sep } from "node:path";
import { type Import, importsOf } from "./imports.js";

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

function faultsIn(file: string, imports: Import[]): string[] {
  const depth = depthOf(file);
  if (depth < 0) return ["its folder is not in the layout"];
  return imports.flatMap(({ target, file: imported }) => {
    if (imported) return depthOf(imported) < depth ? `${target} is above it` : [];
    const homes = libraryHomes.find(([pattern]) => pattern.test(target))?.[1];
    return homes?.includes(layers[depth]) === false
      ? `${target} belongs in ${homes.join(", ")}`
      : [];
  });
}

/** A depth-first walk. An import of a file that the walk is still inside closes a circle. */
function circlesIn(importsByFile: Map<string, Import[]>): string[][] {
  const circles: string[][] = [];
  const finished = new Set<string>();
  function walk(file: string, path: string[]): void {
    if (path.includes(file)) {
      circles.push([...path.slice(path.indexOf(file)), file]);
    } else if (!finished.has(file)) {
      const imported = new Set(importsByFile.get(file)?.flatMap((one) => one.file ?? []));
      for (const next of imported) walk(next, [...path, file]);
      finished.add(file);
    }
  }
  for (const file of importsByFile.keys()) walk(file, []);
  return circles;
}

process.chdir(process.argv[2] ?? "src");
const files = readdirSync(".", { recursive: true, encoding: "utf8" })
  // Generated files are left out: their generators decide what they import.
  .filter((file) => file.endsWith(".ts") && !file.split(sep).includes("generated"))
  .sort();
const importsByFile = new Map(files.map((file) => [file, importsOf(file)]));
const faults = [
  ...[...importsByFile].flatMap(([file, imports]) =>
    faultsIn(file, imports).map((fault) => `${file}: ${fault}`),
  ),
  ...circlesIn(importsByFile).map((circle) => `A circle of imports: ${circle.join(" -> ")}`),
];
console.log(faults.join("\n") || "Imports point down the layout, and form no circle.");
process.exitCode = faults.length > 0 ? 1 : 0;
