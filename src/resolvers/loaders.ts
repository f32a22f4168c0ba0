// One statement for each kind of lookup, however many fields ask. They batch but never cache, so a
// field that follows a mutation sees it, and all requests can share them.

import DataLoader from "dataloader";
import { type Block, findBlocks } from "../catalog/blocks.js";
import { type ConstraintSet, findSets } from "../catalog/constraint-sets.js";
import type { Database } from "../catalog/database.js";
import { countEvents, type Event, type EventPage, listEvents } from "../catalog/events/listing.js";
import { findItems, type Item } from "../catalog/items.js";
import { findJobs, type Job } from "../catalog/jobs.js";
import { findModels, type Model } from "../catalog/models.js";
import { findPlacements, type Placement } from "../catalog/placements.js";
import { readLists, type SetLists } from "../catalog/set-entries.js";
import { listRevisions, type RevisionPage, type SetRevision } from "../catalog/set-revisions.js";
import { findUsers, type User } from "../catalog/users.js";

export interface Loaders {
  item: DataLoader<string, Item | null>;
  block: DataLoader<string, Block | null>;
  user: DataLoader<string, User | null>;
  set: DataLoader<string, ConstraintSet | null>;
  model: DataLoader<string, Model | null>;
  job: DataLoader<string, Job | null>;
  placement: DataLoader<string, Placement | null>;
  events: DataLoader<EventPage, Event[]>;
  eventCount: DataLoader<string, number>;
  setLists: DataLoader<{ setId: string; catalogVersion?: bigint }, SetLists>;
  revisions: DataLoader<RevisionPage, SetRevision[]>;
}

export function createLoaders(db: Database): Loaders {
  const batched = <Key, Value>(
    load: (db: Database, keys: readonly Key[]) => Promise<Value[]>,
  ): DataLoader<Key, Value> => new DataLoader((keys) => load(db, keys), { cache: false });

  const byId = <Row>(
    find: (db: Database, ids: readonly string[]) => Promise<Row[]>,
    idOf: (row: Row) => string,
  ): DataLoader<string, Row | null> =>
    batched(async (_, ids: readonly string[]) => {
      const rows = new Map((await find(db, [...new Set(ids)])).map((row) => [idOf(row), row]));
      return ids.map((id) => rows.get(id) ?? null);
    });

  return {
    item: byId(findItems, ({ id }) => id),
    block: byId(findBlocks, ({ itemId }) => itemId),
    user: byId(findUsers, ({ id }) => id),
    set: byId(findSets, ({ id }) => id),
    model: byId(findModels, ({ id }) => id),
    job: byId(findJobs, ({ id }) => id),
    placement: byId(
      ({ prisma }, ids) => findPlacements(prisma, ids),
      ({ id }) => id,
    ),
    events: batched(listEvents),
    eventCount: batched(countEvents),
    setLists: batched(({ prisma }, sets) => readLists(prisma, sets)),
    revisions: batched(listRevisions),
  };
}
