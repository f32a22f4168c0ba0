// What users have done, as a request reads it.

import { UnavailableError } from "../../errors.js";
import { epoch, stampAt } from "../database/change-log.js";
import type { Database } from "../database/database.js";
import { Prisma } from "../generated/client.js";
import type { Attributes } from "../inputs.js";
import { accountOf, hashOfUser } from "../users/identity.js";
import { isStorable } from "../validation.js";
import type { EventsHead } from "./log.js";
import { oldestFirst, type PackedEvent, type PastEvent, unpack } from "./past-event.js";
import { packedEvents } from "./stored-summaries.js";

export interface UserHistory {
  /** The ID that was asked for, or for a merged guest the account's. */
  userId: string;
  /** The user's events, shortened to a bounded number (see summary.ts), oldest first. */
  events: PastEvent[];
  attributes: Attributes | null;
  /** What `erasures` stood at just after this user's last erasure, or 0 if they never were erased. */
  erasedIn: number;
}

export interface HistoryRead extends EventsHead {
  catalogVersion: number;
  /** The database's stamp of the version that the reader knows, if its log still has that. */
  knownStamp: string | null;
  /** How many erasures there have been in the whole shop. */
  erasures: number;
  users: UserHistory[];
}

type StoredHistory = Omit<UserHistory, "events"> & { parts: (PackedEvent[] | null)[] };

/** All that a batch of requests needs from the database before decoding, in one statement. */
export async function readHistories(
  db: Database,
  userIds: readonly string[],
  knownVersion = 0,
): Promise<HistoryRead> {
  const ids = userIds.map((id) => (isStorable(id) ? id : ""));
  const [row] = await db.readPromptly<Record<keyof HistoryRead | "isStandby", unknown>>(Prisma.sql`
    SELECT "catalogVersion", ${stampAt(knownVersion)} AS "knownStamp", ${epoch} AS epoch, erasures,
      pg_is_in_recovery() AS "isStandby",
      (SELECT max(number) FROM "Event") AS "lastEventNumber",
      (SELECT max(version) FROM "EventChange") AS "lastEventChange",
      (SELECT json_agg(json_build_object(
          'userId', coalesce(u.id, asked.id),
          'parts', json_build_array(remembered, summary, ${packedEvents(Prisma.sql`pending`)}),
          'attributes', attributes,
          'erasedIn', coalesce((SELECT number FROM "Erasure" WHERE "userHash" = ${hashOfUser(Prisma.sql`asked.id`)}), 0)
        ) ORDER BY position)
       FROM unnest(${ids}::text[]) WITH ORDINALITY AS asked(id, position)
       LEFT JOIN LATERAL (SELECT * FROM "User" WHERE id = ${accountOf(Prisma.sql`asked.id`)} LIMIT 1) u ON true
      )::text AS users
    FROM "Store"`);
  // A pooler can move its sessions to a standby unseen, and that may lack an acknowledged write.
  if (row.isStandby) throw new UnavailableError("The database is a standby. Try again.");
  const users: StoredHistory[] = JSON.parse((row.users as string | null) ?? "[]");
  return {
    catalogVersion: Number(row.catalogVersion),
    knownStamp: row.knownStamp as string | null,
    epoch: row.epoch as string,
    lastEventNumber: Number(row.lastEventNumber),
    lastEventChange: Number(row.lastEventChange),
    erasures: Number(row.erasures),
    users: users.map(({ parts, ...user }) => ({
      ...user,
      events: parts.flatMap((part) => part?.map(unpack) ?? []).sort(oldestFirst),
    })),
  };
}
