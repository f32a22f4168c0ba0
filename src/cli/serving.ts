// What serve and demo share: the address, and a server that runs until it is interrupted.

import { once } from "node:events";
import type { Command } from "commander";
import type { Database } from "../catalog/database.js";
import { readLimits } from "../limits.js";
import type { Address } from "../server/http.js";
import type { OpenService, ServiceOptions } from "../server/service.js";
import { wholeNumber } from "./arguments.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { addStorageOptions, type StorageOptions, withDatabase } from "./storage.js";

export type ServingOptions = Address & StorageOptions & DeviceOptions;

export interface ServingSteps {
  prepare(db: Database, signal: AbortSignal): Promise<ServiceOptions>;
  announce(url: string, service: OpenService): void;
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
  const device = await chooseDevice(options);
  // Loaded here, so that the other commands start without Apollo and Fastify.
  const { listen } = await import("../server/http.js");
  const { openService } = await import("../server/service.js");
  const http = await listen(options, readLimits(process.env));
  try {
    await withDatabase(options, async (db) => {
      const service = await openService(db, await steps.prepare(db, signal));
      http.serve(service);
      device.announce();
      steps.announce(`${http.url}/graphql`, service);
      await interrupted;
      await http.close();
      await service.close();
    });
  } finally {
    await http.close();
  }
}
