// How much memory there is, and the refusal of work that could not be held in it.

import { freemem, totalmem } from "node:os";
import { InputError } from "../errors.js";

/** A step holds each weight, its gradient and two moments, and writes most of them anew. */
const copies = 8;
/** An ONNX file can be no larger. */
const mostModelBytes = 2 ** 31;

export function checkWeightsFit(weightCount: number, subject: string, alternative: string): void {
  const bytes = 4 * weightCount;
  const available = memoryBytes();
  if (bytes < mostModelBytes && copies * bytes < available) return;
  const [own, needed, most, all] = [bytes, copies * bytes, mostModelBytes, available].map(
    inGigabytes,
  );
  throw new InputError(
    `${subject} would have ${own} of weights, and take ${needed} to train. A model may have ${most}, and this machine has ${all} of memory. ${alternative}`,
  );
}

/** For work that would be killed halfway, and could take a server on this machine with it. */
export function checkMemory(bytes: number, subject: string, advice: string): void {
  if (bytes <= memoryBytes()) return;
  throw new InputError(
    `${subject} needs about ${inGigabytes(bytes)} of memory, and this machine has ${inGigabytes(memoryBytes())}. ${advice}`,
  );
}

/** This machine's, or this process's container's if that is less. */
function memoryBytes(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}

function inGigabytes(bytes: number): string {
  return `${(bytes / 2 ** 30).toFixed(1)} GB`;
}

/** What this machine has left, or this process's container if that is less. */
export function spareMemoryBytes(): number {
  return Math.min(freemem(), (process.constrainedMemory() || Infinity) - process.memoryUsage.rss());
}
