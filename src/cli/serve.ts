// espalier serve: a server that runs until it is interrupted. The demo starts the same one.

import { once } from "node:events";
import { Command } from "commander";
import { pause } from "../jobs/repeat.js";
import { readLimits } from "../limits.js";
import { log } from "../log.js";
import type { Address } from "../server/http.js";
import type { Service, ServiceOptions } from "../server/service.js";
import type { Database } from "../store/database/database.js";
import { outageOf } from "../store/database/failures.js";
import { wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { readOperation } from "./operation.js";
import { addStorageOptions, type StorageOptions, withDatabase } from "./storage.js";
import { print } from "./terminal.js";

export type ServingOptions = Address & StorageOptions & DeviceOptions & { jobs?: boolean };

/** A shopper is waiting, so a server gives up on a silent database much sooner than a command does. */
const patienceMs = 4_000;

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
    let service: Service | undefined = await openService(db, given);
    http.serve(service);
    announceDevice();
    steps.announce(`${http.url}/graphql`, service);
    while (service && !signal.aborted) {
      if (!service.diverged.aborted)
        await Promise.race([interrupted, once(service.diverged, "abort")]);
      if (signal.aborted) break;
      log.error(
        "The database has lost writes that this server had taken in. It reads the shop anew.",
      );
      http.serve(undefined);
      await service.close();
      service = await retryUntil(signal, () => openService(db, given));
      http.serve(service);
      if (service?.madeKey) steps.announce(`${http.url}/graphql`, service);
    }
    await http.close(drainSeconds);
    await service?.close();
  };
  await withDatabase(options, serve, { mayJoin: false, patienceMs }).finally(() => http.close());
}

/** Tries again for as long as the database is away. Undefined if it is stopped first. */
async function retryUntil<Result>(
  stopping: AbortSignal,
  attempt: () => Promise<Result>,
): Promise<Result | undefined> {
  for (; !stopping.aborted; await pause(250, stopping)) {
    try {
      return await attempt();
    } catch (error) {
      if (!outageOf(error)) throw error;
    }
  }
  return undefined;
}
