// Runs long work in a process of its own, at a low priority. Whatever it does to memory and to its
// event loop, the server that started it goes on answering.

import { fork } from "node:child_process";
import { constants, setPriority } from "node:os";
import { InputError, UnavailableError } from "../errors.js";
import type { Limits } from "../limits.js";
import type { TrainingProgress } from "../models/learning.js";
import type { Database, DatabaseLocation } from "../store/database/database.js";
import { type DeviceChoice, deviceChoice } from "../tensor/device.js";
import type { Tasks } from "./tasks.js";

export interface ChildOrder {
  name: keyof Tasks;
  task: unknown;
  location: DatabaseLocation;
  limits: Limits;
  device: DeviceChoice;
}

export type ChildNews =
  | { progress: TrainingProgress }
  | { result: unknown }
  | { failure: { kind: "input" | "unavailable" | "fault"; message: string; stack?: string } };

export interface ChildOptions {
  signal: AbortSignal;
  report(progress: TrainingProgress): void;
}

// The path goes through dist/, so that it also resolves when this file runs from src/.
const childFile = new URL("../../dist/jobs/child-main.js", import.meta.url);

export function runInChild<Name extends keyof Tasks>(
  { location, limits }: Database,
  name: Name,
  task: Parameters<Tasks[Name]>[1],
  { signal, report }: ChildOptions,
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    // Everything that it writes is transactional, so it can be killed at any moment.
    const child = fork(childFile, { execArgv: [], signal, killSignal: "SIGKILL" });
    if (child.pid) setPriority(child.pid, constants.priority.PRIORITY_BELOW_NORMAL);
    let last: ChildNews | undefined;
    child.on("message", (news: ChildNews) => {
      if ("progress" in news) report(news.progress);
      else last = news;
    });
    child.on("error", (error) => signal.aborted || reject(error));
    child.on("close", (status, killedBy) => {
      if (last && "result" in last) resolve(last.result as Awaited<ReturnType<Tasks[Name]>>);
      else if (signal.aborted) reject(signal.reason);
      else if (last && "failure" in last) {
        const { kind, message, stack } = last.failure;
        const Kind = { input: InputError, unavailable: UnavailableError, fault: Error }[kind];
        reject(Object.assign(new Kind(message), { message, stack }));
      } else {
        const cause = `The process that did the work ended with ${killedBy ?? `status ${status}`}, which most often means too little memory.`;
        reject(new UnavailableError(cause));
      }
    });
    child.send({ name, task, location, limits, device: deviceChoice() } satisfies ChildOrder);
  });
}
