// espalier settings

import { Command } from "commander";
import { print } from "./terminal.js";

export function settingsCommand(): Command {
  return new Command("settings")
    .description("list what --set takes for a kind of model")
    .option("--kind <kind>", "the kind of model", "generative")
    .action(async ({ kind }: { kind: string }) => {
      // Loaded here, so that the other commands start without the models' code.
      const { modelKind } = await import("../models/kinds.js");
      const { settings, parseSettings } = modelKind(kind);
      parseSettings({});
      for (const [name, { meaning, expected, usual }] of Object.entries(settings)) {
        print(name, `    ${meaning}`, `    Takes ${expected}. Default: ${usual}.`);
      }
    });
}
