// All commands under one name.

import { createRequire } from "node:module";
import { Command } from "commander";
import { audienceCommand } from "./audience.js";
import { configCommand } from "./config.js";
import { demoCommand } from "./demo.js";
import { evaluateCommand } from "./evaluate.js";
import { importCommand } from "./import.js";
import { keyCommand } from "./keys.js";
import { modelCommand } from "./model.js";
import { recommendCommand } from "./recommend.js";
import { serveCommand } from "./serve.js";
import { settingsCommand } from "./settings.js";
import { exportCommand, restoreCommand } from "./snapshot.js";
import { statusCommand } from "./status.js";
import { tokenizerCommand } from "./tokenizer.js";
import { trainCommand } from "./train.js";
import { userCommand } from "./user.js";
import { workerCommand } from "./worker.js";

const { version }: { version: string } = createRequire(import.meta.url)("../../package.json");

export const program = new Command("espalier")
  .description("Recommendations that obey live constraints, over GraphQL.")
  .version(version)
  .addCommand(demoCommand())
  .addCommand(importCommand())
  .addCommand(trainCommand())
  .addCommand(evaluateCommand())
  .addCommand(settingsCommand())
  .addCommand(tokenizerCommand())
  .addCommand(modelCommand())
  .addCommand(serveCommand())
  .addCommand(workerCommand())
  .addCommand(statusCommand())
  .addCommand(keyCommand())
  .addCommand(userCommand())
  .addCommand(configCommand())
  .addCommand(recommendCommand())
  .addCommand(audienceCommand())
  .addCommand(exportCommand())
  .addCommand(restoreCommand());
