// Items' IDs by number, and their numbers by ID, with no string or map entry per item. An ID keeps
// its number for ever, so nothing is removed. An index of words numbers its words with one too.

import { grown } from "../engine/grow.js";
import { PackedTexts } from "./packed-texts.js";

export class IdTable {
  readonly texts = new PackedTexts();
  private hashes = new Int32Array(0); // [item]
  /** Items by hash, each in the first free slot from its own on. At most half full; -1 is free. */
  private slots = new Int32Array(16).fill(-1);
  count = 0;

  /** -1 for an ID that was never put. */
  find(id: string): number {
    return this.slots[this.slotOf(id, hashOf(id))];
  }

  put(item: number, id: string): void {
    const hash = hashOf(id);
    const slot = this.slotOf(id, hash);
    if (this.slots[slot] >= 0) return;
    this.slots[slot] = item;
    this.texts.add(item, id);
    this.hashes = grown(this.hashes, item + 1);
    this.hashes[item] = hash;
    if (2 * ++this.count > this.slots.length) this.double();
  }

  private slotOf(id: string, hash: number): number {
    const { slots, hashes, texts } = this;
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const item = slots[slot];
      if (item < 0 || (hashes[item] === hash && texts.equals(item, id))) return slot;
    }
  }

  private double(): void {
    const slots = new Int32Array(2 * this.slots.length).fill(-1);
    const mask = slots.length - 1;
    for (const item of this.slots) {
      if (item < 0) continue;
      let slot = this.hashes[item] & mask;
      while (slots[slot] >= 0) slot = (slot + 1) & mask;
      slots[slot] = item;
    }
    this.slots = slots;
  }
}

function hashOf(text: string): number {
  let hash = text.length;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return hash;
}
