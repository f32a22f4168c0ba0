// Reads what a TypeScript file imports, without running it.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

export interface Import {
  /** As it is written, such as "../engine/trie.js" or "zod". */
  target: string;
  /** The source file that a relative target stands for. */
  file?: string;
  /** The exports that an `import { … }` asks for by name. */
  names: string[];
}

/** Static and dynamic imports, re-exports, and imports of types alone. */
export function importsOf(path: string): Import[] {
  const imports: Import[] = [];
  const note = (target: unknown, names: string[] = []): void => {
    if (typeof target !== "string") return;
    const file = target.startsWith(".")
      ? join(dirname(path), target.replace(/\.js$/, ".ts"))
      : undefined;
    imports.push({ target, file, names });
  };
  new Visitor({
    ImportDeclaration: ({ source, specifiers }) =>
      note(
        source.value,
        specifiers.flatMap((one) =>
          "imported" in one && "name" in one.imported ? one.imported.name : [],
        ),
      ),
    ExportAllDeclaration: ({ source }) => note(source.value),
    ExportNamedDeclaration: ({ source }) => note(source?.value),
    ImportExpression: ({ source }) => note("value" in source && source.value),
    TSImportType: ({ source }) => note(source.value),
  }).visit(parseSync(path, readFileSync(path, "utf8")).program);
  return imports;
}
