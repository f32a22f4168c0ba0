// One statement for each kind of lookup, however many fields ask. They batch but never cache, so a
// field that follows a mutation sees it, and all requests can share them. Each request
// counts what it reads towards the size of its answer.

import DataLoader from "dataloader";
import { chunk } from "es-toolkit/array";
import { mapValues } from "es-toolkit/object";
import { memoize } from "../memoize.js";
import { findBlocks } from "../store/catalog/blocks.js";
import { findSets } from "../store/catalog/constraint-sets.js";
import {
  findShortItems,
  type ItemPart,
  isLeftOut,
  readParts,
} from "../store/catalog/item-parts.js";
import type { Item } from "../store/catalog/item-types.js";
import { measureLists, readLists, type SetLists } from "../store/catalog/set-entries.js";
import { listRevisions } from "../store/catalog/set-revisions.js";
import { findPlacements } from "../store/config/placements.js";
import type { Database } from "../store/database/database.js";
import { countEvents, listEvents } from "../store/events/listing.js";
import { findJobs } from "../store/jobs/jobs.js";
import { findModels } from "../store/models/models.js";
import { findUsers } from "../store/users/users.js";
import { type AnswerSize, sizeOfRows } from "./answer-size.js";

interface Loader<Key, Value> {
  load(key: Key): Promise<Value>;
}

type Read<Key, Value> = (db: Database, keys: readonly Key[]) => Promise<Value[]>;
type MakeLoader<Key, Value> = (db: Database, answer: AnswerSize) => Loader<Key, Value>;
type ListsKey = { setId: string; catalogVersion?: bigint };
type PartLoader = <Part extends ItemPart>(
  item: Item,
  part: Part,
) => Item[Part] | Promise<Item[Part]>;

/** Of rows that may each be as large as an item, how many one statement reads. */
const rowsPerRead = 32;
const partsPerRead = 16;
/** What a row of a page counts as before it is read. */
const expectedRowBytes = 256;

const makers = {
  item: shared(findShortItems),
  /** An item's title, description or attributes, which its row may have come without. */
  itemPart: itemParts,
  // A block's reason is far shorter than an item can be.
  block: byId(findBlocks, ({ itemId }) => itemId, 16 * rowsPerRead),
  user: byId(findUsers, ({ id }) => id),
  set: byId(findSets, ({ id }) => id),
  model: byId(findModels, ({ id }) => id),
  job: byId(findJobs, ({ id }) => id),
  placement: byId(
    ({ prisma }, ids) => findPlacements(prisma, ids),
    ({ id }) => id,
  ),
  events: paged(listEvents),
  eventCount: shared(countEvents),
  setLists,
  revisions: paged(listRevisions),
};

export type Loaders = { [Name in keyof typeof makers]: ReturnType<(typeof makers)[Name]> };

/** Gives the loaders of one request. */
export function loadersOf(db: Database, answer: AnswerSize): Loaders {
  return mapValues(makers, (make) => make(db, answer)) as Loaders;
}

/** One loader for all requests to a database. */
function shared<Key, Value>(
  read: Read<Key, Value>,
  maxBatchSize?: number,
): (db: Database) => Loader<Key, Value> {
  return memoize((db) => new DataLoader((keys) => read(db, keys), { cache: false, maxBatchSize }));
}

/** A lookup of one row shares a statement with other requests. More rows are read in turns. */
function byId<Row>(
  find: Read<string, Row>,
  idOf: (row: Row) => string,
  perRead = rowsPerRead,
): MakeLoader<string, Row | null> {
  const read = findInOrder(find, idOf);
  const sharedLoader = shared(read, rowsPerRead);
  return (db, answer) =>
    whenUsed(async (ids) => {
      if (ids.some((id) => id !== ids[0]))
        return readInTurns(answer, ids, perRead, (some) => read(db, some));
      const row = await sharedLoader(db).load(ids[0]);
      answer.addLoaded(sizeOfRows(row));
      return ids.map(() => row);
    });
}

function paged<Page extends { take: number }, Row>(
  list: Read<Page, Row[]>,
): MakeLoader<Page, Row[]> {
  const sharedLoader = shared(list);
  return (db, answer) => ({
    async load(page): Promise<Row[]> {
      const expectedBytes = page.take * expectedRowBytes;
      answer.addLoaded(expectedBytes);
      answer.throwIfRefused();
      const rows = await sharedLoader(db).load(page);
      answer.addLoaded(sizeOfRows(rows) - expectedBytes);
      return rows;
    },
  });
}

/** Makes `find` give one result for each ID, in the IDs' order, as DataLoader needs. */
function findInOrder<Row>(
  find: Read<string, Row>,
  idOf: (row: Row) => string,
): Read<string, Row | null> {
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
  const found = new Map<Key, Value>();
  for (const some of chunk([...new Set(keys)], perRead)) {
    const values = await answer.loadInTurn(() => read(some));
    for (const [at, key] of some.entries()) found.set(key, values[at]);
  }
  return keys.map((key) => found.get(key) as Value);
}

function itemParts(db: Database, answer: AnswerSize): PartLoader {
  const loaders: Partial<Record<ItemPart, Loader<number, unknown>>> = {};
  return <Part extends ItemPart>(item: Item, part: Part): Item[Part] | Promise<Item[Part]> => {
    if (!isLeftOut(item, part)) return item[part];
    loaders[part] ??= whenUsed((numbers) =>
      readInTurns(answer, numbers, partsPerRead, (some) => readParts(db, part, some)),
    );
    return loaders[part].load(item.number) as Promise<Item[Part]>;
  };
}

function setLists(db: Database, answer: AnswerSize): Loader<ListsKey, SetLists> {
  const nameOf = ({ setId, catalogVersion }: ListsKey): string => `${catalogVersion} ${setId}`;
  return whenUsed(async (sets) => {
    const distinct = [...new Map(sets.map((set) => [nameOf(set), set])).values()];
    const lists = await answer.loadInTurn(async () => {
      answer.expect(await measureLists(db, distinct));
      return readLists(db.prisma, distinct);
    });
    const found = new Map(distinct.map((set, at) => [nameOf(set), lists[at]]));
    return sets.map((set) => found.get(nameOf(set)) as SetLists);
  });
}
