// One statement for each kind of lookup, however many fields ask. They batch but never cache, so a
// field that follows a mutation sees it, and all requests can share them. Each request
// counts what it reads towards the size of its answer.

import DataLoader from "dataloader";
import { type Block, findBlocks } from "../store/catalog/blocks.js";
import { type ConstraintSet, findSets } from "../store/catalog/constraint-sets.js";
import {
  findShortItems,
  type ItemPart,
  isLeftOut,
  readParts,
} from "../store/catalog/item-parts.js";
import type { Item } from "../store/catalog/item-types.js";
import { measureLists, readLists, type SetLists } from "../store/catalog/set-entries.js";
import {
  listRevisions,
  type RevisionPage,
  type SetRevision,
} from "../store/catalog/set-revisions.js";
import { findPlacements, type Placement } from "../store/config/placements.js";
import type { Database } from "../store/database/database.js";
import { countEvents, type Event, type EventPage, listEvents } from "../store/events/listing.js";
import { findJobs, type Job } from "../store/jobs/jobs.js";
import { findModels, type Model } from "../store/models/models.js";
import { findUsers, type User } from "../store/users/users.js";
import { type AnswerSize, sizeOfRows } from "./answer-size.js";

interface Loader<Key, Value> {
  load(key: Key): Promise<Value>;
}

type Find<Row> = (db: Database, ids: readonly string[]) => Promise<Row[]>;
type ListsKey = { setId: string; catalogVersion?: bigint };

export interface Loaders {
  item: Loader<string, Item | null>;
  /** An item's title, description or attributes, which its row may have come without. */
  itemPart<Part extends ItemPart>(item: Item, part: Part): Item[Part] | Promise<Item[Part]>;
  block: Loader<string, Block | null>;
  user: Loader<string, User | null>;
  set: Loader<string, ConstraintSet | null>;
  model: Loader<string, Model | null>;
  job: Loader<string, Job | null>;
  placement: Loader<string, Placement | null>;
  events: Loader<EventPage, Event[]>;
  eventCount: Loader<string, number>;
  setLists: Loader<ListsKey, SetLists>;
  revisions: Loader<RevisionPage, SetRevision[]>;
}

/** Of rows that may each be as large as an item, how many one statement reads. */
const rowsPerRead = 32;
const partsPerRead = 16;
/** What a row of a page counts as before it is read. */
const expectedRowBytes = 256;

/** Gives the loaders of one request. */
export function createLoaders(db: Database): (answer: AnswerSize) => Loaders {
  const batched = <Key, Value>(
    load: (db: Database, keys: readonly Key[]) => Promise<Value[]>,
    maxBatchSize?: number,
  ): DataLoader<Key, Value> =>
    new DataLoader((keys) => load(db, keys), { cache: false, maxBatchSize });

  /** A lookup of one row shares a statement with other requests. More rows are read in turns. */
  const byId = <Row>(
    find: Find<Row>,
    idOf: (row: Row) => string,
    perRead = rowsPerRead,
  ): ((answer: AnswerSize) => Loader<string, Row | null>) => {
    const read = findInOrder(find, idOf);
    const shared = batched(read, rowsPerRead);
    return (answer) =>
      whenUsed(async (ids) => {
        if (ids.some((id) => id !== ids[0]))
          return readInTurns(answer, ids, perRead, (some) => read(db, some));
        const row = await shared.load(ids[0]);
        answer.addLoaded(sizeOfRows(row));
        return ids.map(() => row);
      });
  };

  const paged = <Page extends { take: number }, Row>(
    list: (db: Database, pages: readonly Page[]) => Promise<Row[][]>,
  ): ((answer: AnswerSize) => Loader<Page, Row[]>) => {
    const shared = batched(list);
    return (answer) => ({
      async load(page): Promise<Row[]> {
        const expectedBytes = page.take * expectedRowBytes;
        answer.addLoaded(expectedBytes);
        answer.throwIfRefused();
        const rows = await shared.load(page);
        answer.addLoaded(sizeOfRows(rows) - expectedBytes);
        return rows;
      },
    });
  };

  const item = batched(findInOrder(findShortItems, ({ id }) => id));
  const eventCount = batched(countEvents);
  const [events, revisions] = [paged(listEvents), paged(listRevisions)];
  // A block's reason is far shorter than an item can be.
  const block = byId(findBlocks, ({ itemId }) => itemId, 16 * rowsPerRead);
  const user = byId(findUsers, ({ id }) => id);
  const set = byId(findSets, ({ id }) => id);
  const model = byId(findModels, ({ id }) => id);
  const job = byId(findJobs, ({ id }) => id);
  const placement = byId(
    ({ prisma }, ids) => findPlacements(prisma, ids),
    ({ id }) => id,
  );

  return (answer) => ({
    item,
    itemPart: itemParts(db, answer),
    block: block(answer),
    user: user(answer),
    set: set(answer),
    model: model(answer),
    job: job(answer),
    placement: placement(answer),
    events: events(answer),
    eventCount,
    setLists: whenUsed((sets) => readSetLists(db, answer, sets)),
    revisions: revisions(answer),
  });
}

/** Makes `find` give one result for each ID, in the IDs' order, as DataLoader needs. */
function findInOrder<Row>(find: Find<Row>, idOf: (row: Row) => string): Find<Row | null> {
  return async (db, ids) => {
    const rows = new Map((await find(db, [...new Set(ids)])).map((row) => [idOf(row), row]));
    return ids.map((id) => rows.get(id) ?? null);
  };
}

/** Most requests use few of their loaders, so each is made only on its first use. */
function whenUsed<Key, Value>(
  read: (keys: readonly Key[]) => Promise<Value[]>,
): Loader<Key, Value> {
  let loader: DataLoader<Key, Value> | undefined;
  return {
    load(key): Promise<Value> {
      loader ??= new DataLoader(read, { cache: false });
      return loader.load(key);
    },
  };
}

async function readInTurns<Key, Value>(
  answer: AnswerSize,
  keys: readonly Key[],
  perRead: number,
  read: (keys: Key[]) => Promise<Value[]>,
): Promise<Value[]> {
  const distinct = [...new Set(keys)];
  const found = new Map<Key, Value>();
  for (let from = 0; from < distinct.length; from += perRead) {
    const some = distinct.slice(from, from + perRead);
    const values = await answer.loadInTurn(() => read(some));
    for (const [at, key] of some.entries()) found.set(key, values[at]);
  }
  return keys.map((key) => found.get(key) as Value);
}

function itemParts(db: Database, answer: AnswerSize): Loaders["itemPart"] {
  const loaders: Partial<Record<ItemPart, Loader<number, unknown>>> = {};
  return <Part extends ItemPart>(item: Item, part: Part): Item[Part] | Promise<Item[Part]> => {
    if (!isLeftOut(item, part)) return item[part];
    loaders[part] ??= whenUsed((numbers) =>
      readInTurns(answer, numbers, partsPerRead, (some) => readParts(db, part, some)),
    );
    return loaders[part].load(item.number) as Promise<Item[Part]>;
  };
}

async function readSetLists(
  db: Database,
  answer: AnswerSize,
  sets: readonly ListsKey[],
): Promise<SetLists[]> {
  const nameOf = ({ setId, catalogVersion }: ListsKey): string => `${catalogVersion} ${setId}`;
  const distinct = [...new Map(sets.map((set) => [nameOf(set), set])).values()];
  const lists = await answer.loadInTurn(async () => {
    answer.expect(await measureLists(db, distinct));
    return readLists(db.prisma, distinct);
  });
  const found = new Map(distinct.map((set, at) => [nameOf(set), lists[at]]));
  return sets.map((set) => found.get(nameOf(set)) as SetLists);
}
