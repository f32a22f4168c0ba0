// Compares prisma/schema.prisma with what the migrations build, using Prisma's WebAssembly engine.
// With no argument, drift is a failure. With a name, the difference becomes a new migration.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { PGlite } from "@electric-sql/pglite";
import { bindMigrationAwareSqlAdapterFactory } from "@prisma/driver-adapter-utils";
import type { SchemaEngine } from "@prisma/schema-engine-wasm";
import { PrismaPGlite } from "pglite-prisma-adapter";
import { migrate } from "../src/store/database/migrate.js";

async function loadSchemaEngine(): Promise<typeof SchemaEngine> {
  const entry = import.meta.resolve("@prisma/schema-engine-wasm");
  const bindings = await import(new URL("schema_engine_bg.js", entry).href);
  const { instance } = await WebAssembly.instantiate(
    readFileSync(new URL("schema_engine_bg.wasm", entry)),
    { "./schema_engine_bg.js": bindings },
  );
  bindings.__wbg_set_wasm(instance.exports);
  (instance.exports.__wbindgen_start as () => void)();
  return bindings.SchemaEngine;
}

const path = "prisma/schema.prisma";
const content = readFileSync(path, "utf8");
const files = [{ path, content }];

const pglite = await PGlite.create();
await migrate(async (text, parameters) =>
  parameters
    ? (await pglite.query<Record<string, unknown>>(text, parameters)).rows
    : (await pglite.exec(text))[0].rows,
);
const engine = await (await loadSchemaEngine()).new(
  { datamodels: [[path, content]] },
  () => {},
  bindMigrationAwareSqlAdapterFactory(new PrismaPGlite(pglite)),
);
const difference = await engine.diff({
  from: { tag: "schemaDatasource", files, configDir: "." },
  to: { tag: "schemaDatamodel", files },
  script: true,
  exitCode: true,
  filters: { externalTables: [], externalEnums: [] },
});
await pglite.close();

const name = process.argv[2];
if (difference.exitCode === 0) {
  console.log("The migrations match the schema.");
} else if (name) {
  const stamp = new Date().toISOString().replace(/\D/g, "").slice(0, 14);
  const file = `prisma/migrations/${stamp}_${name}/migration.sql`;
  mkdirSync(file.replace(/\/[^/]+$/, ""));
  writeFileSync(file, difference.stdout ?? "");
  console.log(file);
} else {
  console.error(`${difference.stdout}\nThe migrations lack the above. Run: npm run migration NAME`);
  process.exitCode = 1;
}
