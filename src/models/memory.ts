// How much memory there is, and the refusal of a training whose weights could not be held.

import { freemem, totalmem } from "node:os";
import { InputError } from "../errors.js";

/** A step holds each weight, its gradient and two moments, and writes most of them anew. */
const copies = 8;
/** A stored model is one buffer, and an ONNX file no larger. */
const mostModelBytes = 2 ** 31;

export function checkWeightsFit(weightCount: number, subject: string, alternative: string): void {
  const bytes = 4 * weightCount;
  const available = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  if (bytes < mostModelBytes && copies * bytes < available) return;
  const [own, needed, most, all] = [bytes, copies * bytes, mostModelBytes, available].map(
    (size) => `${(size / 2 ** 30).toFixed(1)} GB`,
  );
  throw new InputError(
    `${subject} would have ${own} of weights, and take ${needed} to train. A model may have ${most}, and this machine has ${all} of memory. ${alternative}`,
  );
}

/** What this machine has left, or this process's container if that is less. */
export function spareMemoryBytes(): number {
  return Math.min(freemem(), (process.constrainedMemory() || Infinity) - process.memoryUsage.rss());
}
