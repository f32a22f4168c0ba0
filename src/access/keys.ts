// Makes keys. The database keeps only their hashes, which need no salt: a key is 192 random bits.

import { createHmac, hash, randomBytes, randomUUID } from "node:crypto";
import {
  type ApiKey,
  claimAdminKeyHash,
  isSameName,
  readSigningSecret,
  storeKey,
} from "../store/config/keys.js";
import type { Database } from "../store/database/database.js";
import type { Problem } from "../store/inputs.js";
import { checkId, invalid } from "../store/validation.js";
import type { Scope } from "./scopes.js";

export const keyPrefix = "esp_";

const ownNames = ["admin", "the command line"];

export function makeKey(): string {
  return `${keyPrefix}${randomBytes(24).toString("hex")}`;
}

/** The same at each start on one database, and stored nowhere, so that only the demo accepts it. */
export async function demoKeyOf(db: Database): Promise<string> {
  const derived = createHmac("sha256", await readSigningSecret(db)).update("the demo's admin key");
  return `${keyPrefix}${derived.digest("hex").slice(0, 48)}`;
}

export function hashOfKey(key: string): string {
  return hash("sha256", key);
}

/** A `given` key replaces the stored one for this process. `made` is a new key's only copy. */
export async function openAdminKey(
  db: Database,
  given: string | undefined,
): Promise<{ hash: string; made?: string }> {
  if (given?.trim()) return { hash: hashOfKey(given.trim()) };
  const key = makeKey();
  const stored = await claimAdminKeyHash(db, hashOfKey(key));
  return { hash: stored, made: stored === hashOfKey(key) ? key : undefined };
}

export interface KeyInput {
  name: string;
  scopes: readonly Scope[];
  requestsPerMinute?: number | null;
}

export async function createKey(
  db: Database,
  { name, scopes, requestsPerMinute = null }: KeyInput,
  idempotencyKey?: string | null,
): Promise<{ apiKey: ApiKey; secret: string; catalogVersion: number } | { problem: Problem }> {
  const problem =
    checkId(["name"], name, db.limits, "name") ??
    (ownNames.some((own) => isSameName(own, name))
      ? invalid(
          ["name"],
          `The history shows "${name}" for changes that no stored key made. Choose another name.`,
        )
      : undefined) ??
    (scopes.length === 0 ? invalid(["scopes"], "Give at least one scope.") : undefined) ??
    ((requestsPerMinute ?? 1) < 1
      ? invalid(["requestsPerMinute"], "Give a number above 0.")
      : undefined);
  if (problem) return { problem };
  const secret = makeKey();
  // The time comes first, so that IDs sort in the order in which the keys were made.
  const call = JSON.stringify([idempotencyKey || randomUUID(), name, scopes, requestsPerMinute]);
  const mark = hash("sha256", call).slice(0, 12);
  const id = `key-${Date.now().toString(36)}${mark}`;
  const key = { id, name, scopes: [...new Set(scopes)], requestsPerMinute };
  // The first call's secret was lost with its answer, so that key is of no use to anyone.
  const { apiKey, catalogVersion } = await storeKey(
    db,
    { ...key, hash: hashOfKey(secret) },
    (other) => other.id.endsWith(mark),
  );
  if (apiKey) return { secret, apiKey, catalogVersion };
  const message = `Another key is named "${name}". Choose another name, or revoke that key first.`;
  return { problem: { code: "CONFLICT", path: ["name"], message } };
}
