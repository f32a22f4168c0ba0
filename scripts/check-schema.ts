// Fails if a field does not say who may use it, or if a schema has lost anything that was released.
// With --accept, it first adds what is new to the released ones.

import { readFileSync, writeFileSync } from "node:fs";
import {
  buildSchema,
  findBreakingChanges,
  lexicographicSortSchema,
  parse,
  print,
  printSchema,
  visit,
} from "graphql";
import { entityNamesIn } from "../src/resolvers/entity-names.js";
import { createSchema } from "../src/resolvers/schema.js";
import { createSubgraph } from "../src/resolvers/subgraph.js";

for (const [name, schema] of Object.entries({
  schema: createSchema(),
  subgraph: createSubgraph(entityNamesIn({})),
})) {
  const path = `test/released/${name}.txt`;
  const bare = visit(parse(printSchema(lexicographicSortSchema(schema))), {
    leave: (node) => ("description" in node ? { ...node, description: undefined } : undefined),
  });
  const [released, present] = [readFileSync(path, "utf8"), `${print(bare)}\n`];
  const breaks = findBreakingChanges(buildSchema(released), schema).map(
    ({ description }) => description,
  );
  if (breaks.length === 0 && process.argv.includes("--accept")) writeFileSync(path, present);
  else if (breaks.length > 0 || released !== present) {
    console.error(
      breaks.join("\n") || `${name}.graphql has grown. Run: npm run schema -- --accept`,
    );
    process.exitCode = 1;
  }
}
if (!process.exitCode)
  console.log("Every field says who may use it, and the schemas break no client.");
