// espalier serve

import { Command } from "commander";
import { addServingOptions, type ServingOptions, serveUntilInterrupted } from "./serving.js";
import { print } from "./terminal.js";

export function serveCommand(): Command {
  return addServingOptions(new Command("serve"))
    .description(
      "answer GraphQL at /graphql, the console at /console, liveness at /healthz and readiness at /readyz",
    )
    .option("--jobs", "run jobs too, as it always does with the embedded database")
    .action(serve);
}

function serve(options: ServingOptions): Promise<void> {
  return serveUntilInterrupted(options, {
    prepare: async () => ({ adminKey: process.env.ESPALIER_ADMIN_KEY }),
    announce(url, { madeKey, hasModel }): void {
      if (madeKey) {
        print(`Admin key: ${madeKey}`);
        print("It is shown only this once. ESPALIER_ADMIN_KEY sets another in its place.");
      }
      if (!hasModel) print("No model is active, so lists are by popularity. Run: espalier train");
      print(`Serving the console at ${new URL("/console/", url)}`);
      print(`Serving GraphQL at ${url}`);
    },
  });
}
