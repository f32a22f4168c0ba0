// Calls between the main thread and a worker.

import { once } from "node:events";
import { type MessagePort, parentPort, Worker, type WorkerOptions } from "node:worker_threads";
import { type BirpcReturn, createBirpc } from "birpc";
import { InputError } from "../../errors.js";
import { endTurnOf } from "../../tensor/device.js";
import { disableRuntimeTelemetry } from "../../tensor/telemetry.js";

export interface Thread<Remote extends object> {
  call: BirpcReturn<Remote, object>;
  /** Also settles if the thread dies, which fails the calls in flight. */
  exited: Promise<void>;
  /** Only when no call is in flight: ending a thread inside a run aborts the whole process. */
  stop(): Promise<void>;
}

/** `name` is the path of its main file in src/, as compiled. */
export function startThread<Remote extends object>(
  name: string,
  local = {},
  options: WorkerOptions = {},
): Thread<Remote> {
  disableRuntimeTelemetry();
  // Through dist/, so that it also resolves when this file runs from src/.
  const worker = new Worker(new URL(`../../../dist/${name}`, import.meta.url), options);
  const { threadId } = worker;
  worker.once("exit", () => endTurnOf(threadId));
  const call = connect<Remote>(worker, local);
  const exited = once(worker, "exit").then(
    () => call.$close(new Error(`The thread ${name} has ended.`)),
    (error: Error) => call.$close(error),
  );
  return {
    call,
    exited,
    async stop(): Promise<void> {
      await worker.terminate();
    },
  };
}

export function connectToMainThread<Remote extends object>(
  local: object,
): BirpcReturn<Remote, object> {
  return connect(parentPort as MessagePort, local);
}

function connect<Remote extends object>(
  port: Worker | MessagePort,
  local: object,
): BirpcReturn<Remote, object> {
  return createBirpc<Remote, object>(local, {
    post: (message) => port.postMessage(message),
    on: (receive) => port.on("message", receive),
    timeout: -1,
    // A cloned error loses its class, which decides whether a user sees its message.
    serialize: (message) => ({ ...message, isInputError: message.e instanceof InputError }),
    deserialize: (message) =>
      message.isInputError ? { ...message, e: new InputError(message.e.message) } : message,
  });
}
