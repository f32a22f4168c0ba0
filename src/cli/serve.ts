// espalier serve: a server that runs until it is interrupted. The demo starts the same one.

import { once } from "node:events";
import { Command } from "commander";
import { readLimits } from "../limits.js";
import type { Address } from "../server/http.js";
import type { Service, ServiceOptions } from "../server/service.js";
import type { Database } from "../store/database/database.js";
import { wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { readOperation } from "./operation.js";
import { addStorageOptions, type StorageOptions, withDatabase } from "./storage.js";
import { print } from "./terminal.js";

export type ServingOptions = Address & StorageOptions & DeviceOptions & { jobs?: boolean };

interface ServingSteps {
  logLevel?: string;
  prepare(db: Database, signal: AbortSignal): Promise<ServiceOptions>;
  announce(url: string, service: Service): void;
}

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

export function addServingOptions(command: Command): Command {
  return addDeviceOption(addStorageOptions(command))
    .option(
      "--port <port>",
      "the port to listen on; 0 takes a free one",
      wholeNumber(0, 65_535),
      4000,
    )
    .option("--host <host>", "the address to listen on", "127.0.0.1");
}

export async function serveUntilInterrupted(
  options: ServingOptions,
  steps: ServingSteps,
): Promise<void> {
  const signal = interruption("Interrupted before the server was ready.");
  const interrupted = once(signal, "abort");
  const { drainSeconds, keepEventsDays } = readOperation(steps.logLevel);
  const announceDevice = await chooseDevice(options);
  // Loaded here, so that the other commands start without Apollo and Fastify.
  const { listen } = await import("../server/http.js");
  const { openService } = await import("../server/service.js");
  const http = await listen(options, readLimits(process.env));
  const serve = async (db: Database): Promise<void> => {
    const given = { keepEventsDays, runsJobs: options.jobs, ...(await steps.prepare(db, signal)) };
    const service = await openService(db, given);
    http.serve(service);
    announceDevice();
    steps.announce(`${http.url}/graphql`, service);
    await Promise.race([interrupted, once(db.lost, "abort")]);
    await http.close(drainSeconds);
    await service.close();
    db.lost.throwIfAborted();
  };
  await withDatabase(options, serve, { mayJoin: false }).finally(() => http.close());
}
