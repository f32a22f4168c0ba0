// Who is asking, and what that lets them do.

import type { FilterPart } from "../constraints/constraints.js";
import { AccessError } from "../errors.js";
import type { Author } from "../store/author.js";

export const scopes = [
  "RECOMMEND",
  "RECORD_EVENTS",
  "ISSUE_TOKENS",
  "READ",
  "WRITE_CATALOG",
  "WRITE_USERS",
  "WRITE_CONSTRAINTS",
  "WRITE_ENFORCED",
  "ADMIN",
] as const;
export type Scope = (typeof scopes)[number];

export interface Token {
  id: string;
  /** The ID of the key that made the token. */
  keyId: string;
  userId: string;
  where?: Omit<FilterPart, "guard"> & { exclude?: readonly string[] };
  expiresMs: number;
  /** The shop's count of erased users when the token was made. Erasing its user later ends it. */
  erasures: number;
}

export interface Caller {
  keyId: string;
  name: string;
  /** ADMIN includes every other scope. A token has no scopes. */
  scopes: readonly string[];
  /** Missing for the admin key, which has no limit. */
  rate?: { bucket: string; perMinute: number };
  token?: Token;
}

export function has(caller: Pick<Caller, "scopes">, scope: Scope): boolean {
  return caller.scopes.includes(scope) || caller.scopes.includes("ADMIN");
}

/** The attributes that the caller may neither read nor name. */
export function hiddenFrom(caller: Caller, privateNames: ReadonlySet<string>): ReadonlySet<string> {
  return has(caller, "READ") ? new Set() : privateNames;
}

export function authorOf(caller: Caller): Author {
  return {
    name: caller.name,
    keyId: caller.keyId,
    checkSetAccess(bearsOnAll): void {
      if (has(caller, bearsOnAll ? "WRITE_ENFORCED" : "WRITE_CONSTRAINTS")) return;
      throw new AccessError(
        "FORBIDDEN",
        bearsOnAll
          ? "An enforced set, or one that an enforced set uses, needs a key with the scope WRITE_ENFORCED."
          : "A set that is not enforced needs a key with the scope WRITE_CONSTRAINTS.",
      );
    },
  };
}
