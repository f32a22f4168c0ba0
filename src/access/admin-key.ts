// The key that may do everything. The database keeps only its hash.

import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import type { Database } from "../catalog/database.js";
import { claimAdminKeyHash } from "../catalog/keys.js";

export interface AdminKey {
  /** The key itself, if it was made just now. It cannot be shown later. */
  made?: string;
  accepts(authorization: string | undefined): boolean;
}

export function makeKey(): string {
  return `esp_${randomBytes(24).toString("hex")}`;
}

/** A key that is given takes the place of the stored one, for this process. */
export async function openAdminKey(db: Database, given: string | undefined): Promise<AdminKey> {
  const key = given?.trim() || makeKey();
  const hash = given?.trim() ? hashOf(key) : await claimAdminKeyHash(db, hashOf(key));
  return {
    made: !given?.trim() && hash === hashOf(key) ? key : undefined,
    accepts(authorization): boolean {
      const offered = /^Bearer +(.+)$/i.exec(authorization ?? "")?.[1] ?? "";
      return timingSafeEqual(Buffer.from(hashOf(offered)), Buffer.from(hash));
    },
  };
}

function hashOf(key: string): string {
  return createHash("sha256").update(key).digest("hex");
}
