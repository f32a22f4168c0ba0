#!/usr/bin/env node
// The espalier command.

import { Command } from "commander";
import { demoCommand } from "./demo.js";
import { evaluateCommand } from "./evaluate.js";
import { importCommand } from "./import.js";
import { modelCommand } from "./model.js";
import { serveCommand } from "./serve.js";
import { settingsCommand } from "./settings.js";
import { tokenizerCommand } from "./tokenizer.js";
import { trainCommand } from "./train.js";

const program = new Command("espalier")
  .description("Recommendations that obey live constraints, over GraphQL.")
  .addCommand(demoCommand())
  .addCommand(importCommand())
  .addCommand(trainCommand())
  .addCommand(evaluateCommand())
  .addCommand(settingsCommand())
  .addCommand(tokenizerCommand())
  .addCommand(modelCommand())
  .addCommand(serveCommand());

try {
  await program.parseAsync();
} catch (error) {
  console.error(process.env.ESPALIER_DEBUG ? error : (error as Error).message);
  process.exitCode = 1;
}
