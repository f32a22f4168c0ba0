// Records events: checks them, stores those that are new, and says which differ from a stored one.

import { type Database, type Transaction, Undone } from "../database/database.js";
import type { Problem, WriteResult } from "../inputs.js";
import { screenRows, within } from "../validation.js";
import {
  checkEvent,
  type IncomingEvent,
  isPlaceholder,
  lineKeyOf,
  needsShopTypes,
  withStoredType,
} from "./incoming.js";
import { batchOf, countNewEvents, type EventBatch, type Inserted, insertionOf } from "./insert.js";
import { Line } from "./lines.js";
import { addEvents, addEventsInSteps } from "./log.js";
import { checkSameEvent, correctLines, type Differences, findDifferences } from "./repeats.js";
import { type Backlog, foldPending } from "./stored-summaries.js";
import { EventTypes } from "./types.js";

export interface StoreOptions {
  /** One refused event stops all. */
  atomic?: boolean;
  /** The events are from the shop's own books, so their amounts replace those of stored lines. */
  isRecord?: boolean;
  dryRun?: boolean;
  /** Takes over the updating of these users' summaries, so that an import can do it less often. */
  onDue?(users: Backlog[]): Promise<void>;
}

export interface StoreResult {
  added: number;
  corrected: number;
  /** Each path starts with the event's place in its batch. */
  problems: Problem[];
}

const builtInTypes = new EventTypes();

export async function recordEvents(
  db: Database,
  rows: readonly IncomingEvent[],
  { atomic = false }: { atomic?: boolean } = {},
): Promise<WriteResult> {
  const nowMs = db.clock();
  const { valid, problems } = screenRows(rows, db.limits, (row, limits) =>
    checkEvent(row, limits, nowMs),
  );
  const types = valid.some(([, row]) => needsShopTypes(row))
    ? await EventTypes.read(db.prisma)
    : builtInTypes;
  const joined = joinLines(
    valid.map(([index, row]) => [index, withStoredType(withoutPlaceholder(row), types)]),
    problems,
  );
  if (joined.length === 0 || (atomic && problems.length > 0))
    return { count: 0, changed: 0, problems };
  const totals = joined.map(({ line }) => line.total);
  const stored = await storeEvents(db, batchOf(totals, nowMs), { atomic });
  for (const { path, ...problem } of stored.problems) {
    const [place, ...rest] = path;
    problems.push(within(joined[Number(place)].index, { ...problem, path: rest }));
  }
  problems.sort((a, b) => Number(a.path[0]) - Number(b.path[0]));
  const count = atomic && problems.length > 0 ? 0 : rows.length - problems.length;
  return { count, changed: stored.added, problems };
}

function withoutPlaceholder(event: IncomingEvent): IncomingEvent {
  const { occurredAt } = event;
  return occurredAt && isPlaceholder(occurredAt.getTime()) ? { ...event, occurredAt: null } : event;
}

/** Each line with the index of its first row. An event with no order is a line by itself. */
function joinLines(
  rows: [number, IncomingEvent][],
  problems: Problem[],
): { index: number; line: Line<IncomingEvent> }[] {
  const joined: { index: number; line: Line<IncomingEvent> }[] = [];
  const lines = new Map<string, Line<IncomingEvent>>();
  const byId = new Map<unknown, IncomingEvent>();
  for (const [index, event] of rows) {
    const key = event.orderId == null ? undefined : lineKeyOf(event);
    const line = key === undefined ? undefined : lines.get(key);
    const first = event.id == null ? undefined : byId.get(event.id);
    if (line) {
      const problem = (first && checkSameEvent(event, first)) ?? line.add(event);
      if (problem) problems.push(within(index, problem));
    } else {
      const started = new Line(event);
      joined.push({ index, line: started });
      if (key !== undefined) lines.set(key, started);
    }
    if (!first) byId.set(event.id, event);
  }
  return joined;
}

export async function storeEvents(
  db: Database,
  batch: EventBatch,
  { atomic = false, isRecord = false, dryRun = false, onDue }: StoreOptions,
): Promise<StoreResult> {
  if (dryRun) {
    const { problems, corrections } = await findDifferences(db.prisma, batch, { isRecord });
    const added = await countNewEvents(db.prisma, batch);
    return { added, corrected: corrections.length, problems };
  }
  try {
    const { count, due, problems, corrections } = await write(db, batch, { atomic, isRecord });
    await (onDue ? onDue(due) : foldPending(db, due));
    await correctLines(db, corrections);
    return { added: count, corrected: corrections.length, problems };
  } catch (error) {
    if (error instanceof Undone) return { added: 0, corrected: 0, problems: error.result };
    throw error;
  }
}

async function write(
  db: Database,
  batch: EventBatch,
  { atomic, isRecord }: { atomic: boolean; isRecord: boolean },
): Promise<Inserted & Differences> {
  const { events, orderIds } = batch;
  // After the insertion, so that an event is compared with the earlier ones of its own batch too.
  const compare = async (tx: Transaction, inserted: Inserted): Promise<Inserted & Differences> => {
    if (inserted.count === events.length) return { ...inserted, problems: [], corrections: [] };
    const differences = await findDifferences(tx, batch, { isRecord });
    if (atomic && differences.problems.length > 0) throw new Undone(differences.problems);
    return { ...inserted, ...differences };
  };
  if (atomic && events.length > 1) {
    return addEventsInSteps(db, orderIds, async (tx) => {
      const [inserted] = await tx.$queryRaw<Inserted[]>(insertionOf(batch));
      return compare(tx, inserted);
    });
  }
  const [inserted] = await addEvents<Inserted>(db, orderIds, insertionOf(batch));
  return compare(db.prisma, inserted);
}
