// Tells a database that is away or full from a fault in Espalier, whichever library reports it.

import { UnavailableError } from "../../errors.js";

export const diskFullMessage =
  "The disk is full. Every acknowledged write is kept: free some space, then try again.";
const awayMessage =
  "The database cannot be reached. Try again. A write may have been applied, and is safe to repeat if its events have IDs.";

interface Reported {
  code?: string;
  originalCode?: string;
  kind?: string;
  message?: string;
  syscall?: string;
  cause?: Reported;
  errors?: Reported[];
  meta?: { driverAdapterError?: Reported };
}

/** Lost connections, shutdowns, too many connections, a standby, and Prisma's wait for a connection. */
const awayCodes = /^(08...|57P0.|53300|25006|P100[128]|P1017|P2028|ECONNRESET|EPIPE|ETIMEDOUT)$/;
const awayKinds = /^(DatabaseNotReachable|ConnectionClosed|SocketTimeout)$/;
/** pg gives these no code. */
const awayMessages =
  /^(Connection terminated|Client has encountered a connection error|timeout exceeded when trying to connect)/;

/** Undefined for any other error. */
export function outageOf(error: unknown): UnavailableError | undefined {
  if (error instanceof UnavailableError) return error;
  if (!error || typeof error !== "object") return undefined;
  const { code = "", originalCode = code, kind = "", message = "" } = error as Reported;
  const { cause, meta, errors, syscall } = error as Reported;
  if (originalCode === "53100" || code === "ENOSPC") return new UnavailableError(diskFullMessage);
  const isAway =
    awayCodes.test(originalCode) ||
    awayKinds.test(kind) ||
    awayMessages.test(message) ||
    syscall === "connect" ||
    syscall === "getaddrinfo";
  if (isAway) return new UnavailableError(awayMessage, { cause: error });
  return outageOf(meta?.driverAdapterError ?? cause ?? errors?.[0]);
}
