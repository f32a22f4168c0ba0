#!/usr/bin/env node
// The espalier command.

import { Command } from "commander";
import { importCommand } from "./import.js";

const program = new Command("espalier")
  .description("Recommendations that obey live constraints, over GraphQL.")
  .addCommand(importCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(process.env.ESPALIER_DEBUG ? error : (error as Error).message);
  process.exitCode = 1;
}
