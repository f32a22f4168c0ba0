// Errors that a person can act on. Any other error is a fault in Espalier.

import { distance } from "fastest-levenshtein";

/** Its message names the cause and the fix, and is shown as it is, with no stack trace. */
export class InputError extends Error {
  override name = "InputError";
}

/** The caller is unknown, or may not do this. */
export class AccessError extends Error {
  override name = "AccessError";

  constructor(
    readonly code: "UNAUTHENTICATED" | "FORBIDDEN",
    message: string,
  ) {
    super(message);
  }
}

/** Nothing is wrong with the request, and it may well work when it is repeated. */
export class UnavailableError extends Error {
  override name = "UnavailableError";
}

/** A sentence that offers the nearest known name, with a leading space, or "" if none is near. */
export function didYouMean(name: string, known: Iterable<string>): string {
  let nearest: string | undefined;
  let least = Math.floor(name.length * 0.4) + 2;
  for (const candidate of known) {
    if (Math.abs(candidate.length - name.length) >= least) continue;
    const edits = distance(name.toLowerCase(), candidate.toLowerCase());
    if (edits < least) [nearest, least] = [candidate, edits];
  }
  return nearest === undefined ? "" : ` Did you mean "${nearest}"?`;
}
