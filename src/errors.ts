// Errors that a person can act on. Any other error is a fault in Espalier.

import { distance } from "fastest-levenshtein";

const [keptAtStart, keptAtEnd] = [1_200, 600];

/** Cuts the middle out of a message that quotes a long input. Its cause and its fix stand at the ends. */
export function shortened(message: string): string {
  if (message.length <= keptAtStart + keptAtEnd + 200) return message;
  // Neither cut may leave half of a surrogate pair.
  const start = message.slice(0, keptAtStart).replace(/\p{Cs}$/u, "");
  const end = message.slice(-keptAtEnd).replace(/^\p{Cs}/u, "");
  return `${start}[${message.length - start.length - end.length} characters left out]${end}`;
}

/** Its message names the cause and the fix, and is shown as it is, with no stack trace. */
export class InputError extends Error {
  override name = "InputError";

  /** A line break in `message` comes from the input that it quotes, and would forge a line. */
  constructor(message: string, options?: ErrorOptions) {
    super(message.replaceAll("\n", "\\n"), options);
  }

  /** For a message that has several lines of its own. */
  static ofLines(lines: readonly string[]): InputError {
    const message = lines.map((line) => line.replaceAll("\n", "\\n")).join("\n");
    return Object.assign(new InputError(message), { message });
  }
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
