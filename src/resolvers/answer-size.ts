// Counts the size of an answer while it is put together, and that of all answers in flight. How much
// an answer holds depends on what is stored, so no look at the query alone can tell.

import { Mutex } from "async-mutex";
import type { Caller } from "../access/scopes.js";
import { InputError, UnavailableError } from "../errors.js";
import { type Limits, limitVariable } from "../limits.js";

/** An answer up to this size takes none of the room, so large answers cannot keep it out. */
const smallBytes = 128 * 1024;

const ended = new UnavailableError("The answer has already been sent.");

/** A part of the room, which the answers of some callers may fill together. */
interface Share {
  name: string;
  mostBytes: number;
}

/** The memory that the large answers of one server share. */
export class AnswerRoom {
  readonly reads = new Mutex();
  private readonly uses = new Map<string, { heldBytes: number; holders: Set<AnswerSize> }>();

  /**
   * Takes room in every share, or gives false and takes none if one is full. A share's oldest
   * holder always fits, so that one of many large answers gets through.
   */
  take(holder: AnswerSize, shares: Share[], sizeBytes: number): boolean {
    const fits = ({ name, mostBytes }: Share): boolean => {
      const use = this.uses.get(name);
      if (!use || use.heldBytes + sizeBytes <= mostBytes) return true;
      const [first] = use.holders;
      return first === holder;
    };
    if (!shares.every(fits)) return false;
    for (const { name } of shares) {
      const use = this.uses.get(name) ?? { heldBytes: 0, holders: new Set() };
      use.heldBytes += sizeBytes;
      use.holders.add(holder);
      this.uses.set(name, use);
    }
    return true;
  }

  free(holder: AnswerSize, shares: Share[], sizeBytes: number): void {
    for (const { name } of shares) {
      const use = this.uses.get(name);
      if (!use?.holders.delete(holder)) continue;
      use.heldBytes -= sizeBytes;
      if (use.holders.size === 0) this.uses.delete(name);
    }
  }
}

/** The size of one answer. Once past a limit, the client gets a refusal instead of the answer. */
export class AnswerSize {
  refusal?: InputError | UnavailableError;
  /** How many of its fields have failed. */
  failures = 0;
  private writtenBytes = 0;
  private loadedBytes = 0;
  private heldBytes = 0;
  private readonly reads = new Mutex();
  private readonly limit: "answerBytes" | "browserAnswerBytes";

  constructor(
    private readonly room: AnswerRoom,
    private readonly limits: Limits,
    private readonly caller: Caller | undefined,
  ) {
    this.limit = !caller || caller.token ? "browserAnswerBytes" : "answerBytes";
  }

  get isLarge(): boolean {
    return this.heldBytes > 0;
  }

  /** For what is about to go into the answer. */
  addWritten(sizeBytes: number): void {
    this.writtenBytes += sizeBytes;
    this.check();
  }

  /** For what is read from the database, whether or not the query then asks for it. */
  addLoaded(sizeBytes: number): void {
    this.loadedBytes += sizeBytes;
    this.check();
  }

  /** Throws unless there is room for a read of this size, which is counted when it has been made. */
  expect(sizeBytes: number): void {
    this.addLoaded(sizeBytes);
    this.loadedBytes -= sizeBytes;
    this.throwIfRefused();
  }

  throwIfRefused(): void {
    if (this.refusal) throw this.refusal;
  }

  /**
   * For a read whose size is known only afterwards. A server makes one such read at a time, and
   * counts it before the next starts, so it is never more than one read past its limits.
   */
  loadInTurn<Result>(read: () => Promise<Result>): Promise<Result> {
    const counted = async (): Promise<Result> => {
      this.throwIfRefused();
      const result = await read();
      this.addLoaded(sizeOfRows(result));
      this.throwIfRefused();
      return result;
    };
    // Only one of its reads waits in the server's line. Other requests then get their turns between
    // them, and a refusal ends the rest at once, which lets go of the rows that they hold.
    return this.reads.runExclusive(() => {
      this.throwIfRefused();
      return this.room.reads.runExclusive(counted);
    });
  }

  /** Once the answer has been sent. Fields that an error left running are stopped, and take no more room. */
  end(): void {
    this.restart();
    this.refusal = ended;
  }

  /** For a subscription, which counts each of its answers from nothing. */
  restart(): void {
    if (this.refusal === ended) return;
    if (this.isLarge) this.room.free(this, this.shares(), this.heldBytes);
    [this.writtenBytes, this.loadedBytes, this.heldBytes, this.failures] = [0, 0, 0, 0];
    this.refusal = undefined;
  }

  private check(): void {
    if (this.refusal) return;
    // Not their sum, since what is written is mostly the very values that were loaded.
    const sizeBytes = Math.max(this.writtenBytes, this.loadedBytes);
    const mostBytes = this.limits[this.limit];
    if (sizeBytes > mostBytes) {
      this.refusal = new InputError(
        `The answer, or what must be read for it, is past the limit of ${mostBytes} bytes (${limitVariable(this.limit)}). Ask for fewer fields or smaller pages.`,
      );
    } else if (sizeBytes > smallBytes + this.heldBytes) {
      // Room is taken in large steps, so that most fields cost only an addition.
      const moreBytes = Math.ceil((sizeBytes - this.heldBytes) / smallBytes - 1) * smallBytes;
      if (this.room.take(this, this.shares(), moreBytes)) this.heldBytes += moreBytes;
      else {
        this.refusal = new UnavailableError(
          `The server is busy with other large answers (${limitVariable("answerBytesInFlight")}). Try again.`,
        );
      }
    }
  }

  /** Browsers get only half of the room, and each user a part of that, so none can crowd out others. */
  private shares(): Share[] {
    const { answerBytesInFlight, browserAnswerBytes } = this.limits;
    const all = { name: "all", mostBytes: answerBytesInFlight };
    if (this.limit === "answerBytes") return [all];
    return [
      all,
      { name: "browsers", mostBytes: answerBytesInFlight / 2 },
      { name: `user ${this.caller?.token?.userId ?? ""}`, mostBytes: browserAnswerBytes },
    ];
  }
}

/** About what rows from the database would take as JSON. */
export function sizeOfRows(value: unknown): number {
  if (typeof value === "string") return value.length + 3;
  if (typeof value !== "object" || value === null) return 8;
  let sizeBytes = 8;
  if (Array.isArray(value)) for (const element of value) sizeBytes += sizeOfRows(element);
  else
    for (const [key, field] of Object.entries(value)) sizeBytes += key.length + sizeOfRows(field);
  return sizeBytes;
}
