// The small tables that every request obeys. A process holds them whole, and reads them again after any change.

import { writeCatalog } from "../database/commit.js";
import type { Database } from "../database/database.js";
import type { EventType } from "../events/types.js";
import { Prisma } from "../generated/client.js";
import type { ApiKey } from "./keys.js";
import type { Placement } from "./placements.js";

export type LiveKey = Pick<ApiKey, "id" | "name" | "scopes" | "hash" | "requestsPerMinute">;
export type LivePlacement = Pick<Placement, "id" | "version" | "definition" | "modelIds"> & {
  phaseId: number;
};

export interface StoredConfig {
  /** Those that have not been revoked. */
  keys: LiveKey[];
  placements: LivePlacement[];
  eventTypes: EventType[];
  privateAttributes: string[];
}

export const storedConfig = Prisma.sql`SELECT json_build_object(
  'keys', ARRAY(SELECT to_json(k) FROM "ApiKey" k WHERE "revokedAt" IS NULL),
  'placements', ARRAY(SELECT to_json(p) FROM (
    SELECT *, (SELECT max(id) FROM "Phase" WHERE "placementId" = "Placement".id) AS "phaseId" FROM "Placement") p),
  'eventTypes', ARRAY(SELECT to_json(t) FROM "EventType" t),
  'privateAttributes', ARRAY(SELECT name FROM "PrivateAttribute"))`;

export async function setAttributePrivacy(
  db: Database,
  name: string,
  isPrivate: boolean,
): Promise<{ catalogVersion: number }> {
  return writeCatalog(db, async ({ tx, log }) => {
    const { count } = await (isPrivate
      ? tx.privateAttribute.createMany({ data: { name }, skipDuplicates: true })
      : tx.privateAttribute.deleteMany({ where: { name } }));
    if (count > 0) log({ touchesConfig: true });
    return {};
  });
}
