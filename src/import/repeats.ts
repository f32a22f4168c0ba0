// Finds the keys that may stand more than once in a file, in bounded memory.

import { crc32 } from "node:zlib";

const mostBits = 2 ** 28;

/**
 * A Bloom filter. Holding something for every row would grow with the file, so a first pass finds
 * the few rows that need it. A false alarm costs a little memory, and never changes a result.
 */
export class RepeatFilter {
  private readonly bits: Uint8Array;

  constructor(fileBytes: number) {
    this.bits = new Uint8Array(Math.min(mostBits / 8, fileBytes + 1));
  }

  /** Notes the key. False if it has surely not been seen before. */
  mayRepeat(key: string): boolean {
    const checksum = crc32(key);
    const step = Math.imul(checksum, 0x9e3779b1) >>> 0;
    let seen = true;
    for (let probe = 0; probe < 4; probe++) {
      const bit = (checksum + probe * step) % (8 * this.bits.length);
      const mask = 1 << (bit & 7);
      seen &&= (this.bits[bit >> 3] & mask) !== 0;
      this.bits[bit >> 3] |= mask;
    }
    return seen;
  }
}
