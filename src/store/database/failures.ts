// Tells a database that is away or full from a fault in Espalier, whichever library reports it.

import { UnavailableError } from "../../errors.js";

export const diskFullMessage =
  "The disk is full. Every acknowledged write is kept: free some space, then try again.";
const readOnlyMessage =
  "The database is set to read-only, as hosts do when its disk is nearly full. Every acknowledged write is kept: lift that, then try again.";
/** It starts as pg's own errors do, because Prisma keeps only the text. */
export const silentMessage = "Connection terminated: the database does not answer.";
const awayMessage =
  "The database cannot be reached. Try again. A write may have been applied, and is safe to repeat if its events have IDs.";

interface Reported {
  code?: string;
  originalCode?: string;
  kind?: string;
  message?: string;
  cause?: Reported;
  errors?: Reported[];
  meta?: { driverAdapterError?: Reported };
}

/** Lost connections, shutdowns, timeouts, too many connections, and Prisma's wait for a connection. */
const awayCodes =
  /^(08...|57P0.|57014|53300|25P03|P100[128]|P1017|P2028|ECONNRESET|EPIPE|ETIMEDOUT)$/;
const awayKinds = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
/** pg gives these no code, and Prisma keeps only the text of a failure to connect. */
const awayMessages =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)|^(connect|getaddrinfo) E[A-Z_]+ /m;

/** Why writes fail while reads may go on. Undefined for any other error. */
export function writeProblemOf(error: unknown): string | undefined {
  return [diskFullMessage, readOnlyMessage].find((problem) => problem === outageOf(error)?.message);
}

/** Undefined for any other error. */
export function outageOf(error: unknown): UnavailableError | undefined {
  if (error instanceof UnavailableError) return error;
  if (!error || typeof error !== "object") return undefined;
  const { code = "", originalCode = code, kind = "", message = "" } = error as Reported;
  const { cause, meta, errors } = error as Reported;
  if (originalCode === "53100" || code === "ENOSPC") return new UnavailableError(diskFullMessage);
  if (originalCode === "25006") return new UnavailableError(readOnlyMessage);
  const isAway = awayCodes.test(originalCode) || awayKinds.test(kind) || awayMessages.test(message);
  if (isAway) return new UnavailableError(awayMessage, { cause: error });
  return outageOf(meta?.driverAdapterError ?? cause ?? errors?.[0]);
}

/** pg gives the code as a field, and Prisma in its message. */
export function isDeadlock(error: unknown): boolean {
  return (error as Reported).code === "40P01" || String(error).includes("40P01");
}
