// Turns the events of a file's rows into those to store: each with its ID and a time, and the rows
// of one order line added up. A first pass sees every row, so that a later one holds only a few.

import { type IncomingEvent, lineKeyOf, withStoredType } from "../store/events/incoming.js";
import { Line } from "../store/events/lines.js";
import { checkSameEvent } from "../store/events/repeats.js";
import type { EventTypes } from "../store/events/types.js";
import type { Problem } from "../store/inputs.js";
import type { EarlierImport } from "./earlier-import.js";
import type { RowEvent } from "./event-rows.js";
import { RepeatFilter } from "./repeats.js";
import { RowIds } from "./row-ids.js";

/** Its line is that of its first row. */
export type FileEvent = RowEvent;

export interface EventPass {
  /** Gives the events that are complete with this row. */
  take(event: RowEvent): FileEvent[];
  /** The rows that gave no event of their own, and were not bad. */
  readonly joinedRows: number;
}

export interface PassOptions extends EarlierImport {
  types: EventTypes;
  /** False if no stored event has an ID made from a row, so order lines need none to be matched. */
  mayBeStoredAsRows: boolean;
  refuse(line: number, problem: Problem): void;
}

export class EventStream {
  private readonly filter: RepeatFilter;
  private readonly rowIds: RowIds;
  /** For each item that may stand in an order more than once, the number of the last event that has it there. */
  private readonly lastEvents = new Map<string, number>();
  private count = 0;
  private readonly repeatingIds = new Set<string>();
  /** For each user who has an event with no time, the first time that follows it in the file. */
  private readonly nextTimes = new Map<string, Date | undefined>();

  constructor(
    fileBytes: number,
    private readonly hasTimes: boolean,
  ) {
    this.filter = new RepeatFilter(fileBytes);
    this.rowIds = new RowIds(this.filter);
  }

  see(event: RowEvent): void {
    const { id, orderId, key, occurredAt, isUndone } = event;
    this.count++;
    if (id != null && this.filter.mayRepeat(id)) this.repeatingIds.add(id);
    if (id == null && key) this.rowIds.see(key);
    if (orderId != null && !isUndone && this.filter.mayRepeat(placeOf(event)))
      this.lastEvents.set(placeOf(event), this.count);
    if (!this.hasTimes || (occurredAt && this.nextTimes.size === 0)) return;
    const person = personOf(event);
    if (!occurredAt || this.nextTimes.has(person))
      this.nextTimes.set(person, this.nextTimes.get(person) ?? occurredAt ?? undefined);
  }

  /** For one more pass over the rows that were seen. */
  pass({ types, keying, misread, mayBeStoredAsRows, refuse }: PassOptions): EventPass {
    const idOf = this.rowIds.numbering(keying);
    const formerIdOf = misread && this.rowIds.numbering(misread.keying);
    let count = 0;
    const nearTimes = new Map(this.nextTimes);
    const firstWithId = new Map<string, FileEvent>();
    /** The order lines that wait for more rows: by order and item, then by the line's key. */
    const open = new Map<string, Map<string, Line<FileEvent>>>();
    const pass = { take, joinedRows: 0 };
    const { lastEvents, repeatingIds } = this;

    function date(event: FileEvent): void {
      if (nearTimes.size > 0) {
        const person = personOf(event);
        // It takes the time of its user's event before it, so it keeps its place in the file.
        event.occurredAt ??= nearTimes.get(person);
        if (event.occurredAt && nearTimes.has(person)) nearTimes.set(person, event.occurredAt);
      }
      if (!event.occurredAt) event.isUndated = true;
    }

    /** False if an earlier row has its ID. */
    function isFirst(event: FileEvent): boolean {
      if (event.id == null || !repeatingIds.has(event.id)) return true;
      const first = firstWithId.get(event.id);
      if (!first) firstWithId.set(event.id, event);
      else noteJoined(event, checkSameEvent(event, first));
      return !first;
    }

    function noteJoined({ line }: FileEvent, problem: Problem | undefined): void {
      if (problem) refuse(line, problem);
      else pass.joinedRows++;
    }

    function take(row: RowEvent): FileEvent[] {
      if (row.id == null && row.key && (row.orderId == null || mayBeStoredAsRows))
        row.rowId = idOf(row.key);
      if (formerIdOf && row.key && (row.key.timeMs ?? 0) <= misread.untilMs)
        row.formerRowId = formerIdOf(row.key);
      count++;
      if (row.isUndone) return [row];
      date(row);
      const event = withStoredType(row, types);
      const isNew = isFirst(event);
      const place = event.orderId == null || lastEvents.size === 0 ? "" : placeOf(event);
      const last = lastEvents.get(place);
      if (last === undefined) return isNew ? [event] : [];
      const lines = open.get(place) ?? new Map<string, Line<FileEvent>>();
      const line = lines.get(lineKeyOf(event));
      if (isNew && line) noteJoined(event, line.add(event));
      else if (isNew) lines.set(lineKeyOf(event), new Line<FileEvent>(event));
      open.set(place, lines);
      if (count < last) return [];
      open.delete(place);
      return Array.from(lines.values(), ({ total }) => total);
    }
    return pass;
  }
}

/** An order and an item. The type is left out: its stored name needs the database to be open. */
function placeOf({ orderId, itemId }: IncomingEvent): string {
  return `${orderId}\0${itemId}`;
}

function personOf({ userId, orderId }: IncomingEvent): string {
  return userId ?? `\0${orderId}`;
}
