// Who makes a change to a set or a placement.

import type { Problem } from "./inputs.js";
import { invalid } from "./validation.js";

export interface Author {
  /** The key's name. */
  name: string | null;
  keyId: string | null;
  /** Throws unless the author may change a set. `bearsOnAll` is true if the set affects every list. */
  checkSetAccess(bearsOnAll: boolean): void;
}

/** The message does not name the attribute, since the author may not be allowed to know of it. */
export function privateVersion(version: number): Problem {
  return invalid(
    ["version"],
    `Version ${version} uses a private attribute. Only a key with the scope READ may go back to it.`,
  );
}

/** Whoever can open the database can do anything to it. */
export const commandLine: Author = { name: null, keyId: null, checkSetAccess(): void {} };
