// espalier worker

import { once } from "node:events";
import { Command } from "commander";
import { InputError } from "../errors.js";
import { addDeviceOption, chooseDevice, type DeviceOptions } from "./device.js";
import { interruption } from "./interrupt.js";
import { readOperation } from "./operation.js";
import { withDatabase } from "./storage.js";
import { print } from "./terminal.js";

export function workerCommand(): Command {
  return addDeviceOption(new Command("worker"))
    .description("run trainings and evaluations for the servers on the PostgreSQL in DATABASE_URL")
    .action(run);
}

async function run(options: DeviceOptions): Promise<void> {
  if (!process.env.DATABASE_URL) {
    throw new InputError(
      "A worker needs DATABASE_URL. With the embedded database, espalier serve runs the jobs itself.",
    );
  }
  const { keepEventsDays } = readOperation();
  const interrupted = once(interruption("The worker was stopped."), "abort");
  const announceDevice = await chooseDevice(options);
  const { startDuties } = await import("../jobs/duties.js");
  await withDatabase({}, async (db) => {
    const stopDuties = await startDuties(db, { runsJobs: true, keepEventsDays });
    announceDevice();
    print("Waiting for jobs.");
    await interrupted;
    await stopDuties();
  });
}
