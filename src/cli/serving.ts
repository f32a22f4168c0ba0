// What serve and demo share: the address, and a server that runs until it is interrupted.

import { once } from "node:events";
import type { Command } from "commander";
import { readLimits } from "../limits.js";
import type { Address } from "../server/http.js";
import type { Service, ServiceOptions } from "../server/service.js";
import type { Database } from "../store/database/database.js";
import { wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { readOperation } from "./operation.js";
import { addStorageOptions, type StorageOptions, withDatabase } from "./storage.js";

export type ServingOptions = Address & StorageOptions & DeviceOptions & { jobs?: boolean };

export interface ServingSteps {
  logLevel?: string;
  prepare(db: Database, signal: AbortSignal): Promise<ServiceOptions>;
  announce(url: string, service: Service): void;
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
  const device = await chooseDevice(options);
  // Loaded here, so that the other commands start without Apollo and Fastify.
  const { listen } = await import("../server/http.js");
  const { openService } = await import("../server/service.js");
  const http = await listen(options, readLimits(process.env));
  const serve = async (db: Database): Promise<void> => {
    const given = { keepEventsDays, runsJobs: options.jobs, ...(await steps.prepare(db, signal)) };
    const service = await openService(db, given);
    http.serve(service);
    device.announce();
    steps.announce(`${http.url}/graphql`, service);
    await Promise.race([interrupted, once(db.lost, "abort")]);
    await http.close(drainSeconds);
    await service.close();
    db.lost.throwIfAborted();
  };
  await withDatabase(options, serve, { mayJoin: false }).finally(() => http.close());
}
