// Gives an event an ID from its fields and its number among identical rows.

import { hash } from "node:crypto";
import { crc32 } from "node:zlib";
import type { EventInput } from "../catalog/inputs.js";

const mostBits = 2 ** 28;

/** Stored IDs depend on this: after a change, every file would be imported a second time. */
function keyOf({ userId, itemId, type, rating, value, occurredAt }: EventInput): string {
  const fields = [userId, itemId, type, rating, value, occurredAt?.getTime()];
  return hash("sha256", JSON.stringify(fields), "base64url").slice(0, 20);
}

/**
 * A counter for every row would grow with the file. So a first pass through a Bloom filter finds
 * the rows that may repeat, and only those get one. A false alarm costs a counter, never an ID.
 */
export class EventIds {
  private readonly bits: Uint8Array;
  private readonly repeating = new Set<string>();

  constructor(fileBytes: number) {
    this.bits = new Uint8Array(Math.min(mostBits / 8, fileBytes + 1));
  }

  see(event: EventInput): void {
    // A checksum costs less than the key, and its collisions are false alarms too.
    const checksum = crc32(`${event.userId} ${event.itemId} ${event.occurredAt?.getTime()}`);
    const step = Math.imul(checksum, 0x9e3779b1) >>> 0;
    let seen = true;
    for (let probe = 0; probe < 4; probe++) {
      const bit = (checksum + probe * step) % (8 * this.bits.length);
      const mask = 1 << (bit & 7);
      seen &&= (this.bits[bit >> 3] & mask) !== 0;
      this.bits[bit >> 3] |= mask;
    }
    if (seen) this.repeating.add(keyOf(event));
  }

  /** For one more pass over the events that were seen. */
  numbering(): (event: EventInput) => string {
    const counts = new Map<string, number>();
    return (event) => {
      const key = keyOf(event);
      const number = counts.get(key) ?? 0;
      if (this.repeating.has(key)) counts.set(key, number + 1);
      return `${key}.${number}`;
    };
  }
}
