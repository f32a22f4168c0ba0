// The process that does one task for a server or a worker.

import { once } from "node:events";
import { InputError } from "../errors.js";
import type { TrainingProgress } from "../models/learning.js";
import { openDatabase } from "../store/database/database.js";
import { outageOf } from "../store/database/failures.js";
import { useDevice } from "../tensor/device.js";
import type { ChildNews, ChildOrder } from "./child.js";
import { tasks } from "./tasks.js";

const reportEveryMs = 100;

// Ctrl-C reaches the whole process group. Only the parent acts on it, and decides about the work.
process.on("SIGINT", () => {}).on("SIGTERM", () => {});
// process.exit would wait for a thread that is still computing, so the process kills itself.
const end = (): void => void process.kill(process.pid, "SIGKILL");
process.on("disconnect", end);

let last = { stage: "", atMs: 0 };
function report(progress: TrainingProgress): void {
  const { stage, done, total } = progress;
  if (stage === last.stage && done < total && Date.now() - last.atMs < reportEveryMs) return;
  last = { stage, atMs: Date.now() };
  process.send?.({ progress } satisfies ChildNews, () => {});
}

async function obey({ name, task, location, limits, device }: ChildOrder): Promise<ChildNews> {
  try {
    useDevice(device);
    const db = await openDatabase(location, limits);
    return { result: await tasks[name](db, task as never, { report }).finally(() => db.close()) };
  } catch (error) {
    const outage = outageOf(error);
    const { message, stack } = outage ?? (error as Error);
    const kind = outage ? "unavailable" : error instanceof InputError ? "input" : "fault";
    return { failure: { kind, message, stack } };
  }
}

const [order] = await once(process, "message");
process.send?.(await obey(order), end);
