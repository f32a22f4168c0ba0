// What a thread knows of a lost GPU. The runtime opens a new device only once every thread has let
// go of the old one, so the first to notice tells the others.

import { BroadcastChannel } from "node:worker_threads";

const signs = /device\]? (is |was )?lost|DEVICE_(LOST|REMOVED)/i;

const listeners: (() => void)[] = [];
let channel: BroadcastChannel | undefined;
let loss: Error | undefined;

export function onDeviceLoss(listener: () => void): void {
  listeners.push(listener);
}

/** Runs `work`, unless the device is gone. A thread that has lost it never gets it back. */
export async function unlessLost<Result>(work: () => Promise<Result>): Promise<Result> {
  if (loss) throw loss;
  channel ??= listen();
  try {
    return await work();
  } catch (error) {
    if (!signs.test(String(error))) throw error;
    if (!loss) channel.postMessage(String(error));
    throw noteLoss(error);
  }
}

function listen(): BroadcastChannel {
  const opened = new BroadcastChannel("espalier.deviceLoss");
  opened.onmessage = ({ data }): void => void noteLoss(data);
  return opened.unref();
}

function noteLoss(cause: unknown): Error {
  if (loss) return loss;
  loss = new Error("The GPU was lost. Try again, and if it recurs use --device cpu.", { cause });
  for (const listener of listeners) listener();
  return loss;
}
