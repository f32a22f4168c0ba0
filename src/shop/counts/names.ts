// Gives each name that is in use a small number, its key. A name is forgotten with its last use.

import { grown } from "../../engine/grow.js";
import { none } from "./chains.js";

export class Names {
  private readonly keys = new Map<string, number>();
  private readonly freeKeys: number[] = [];

  constructor(
    /** By key. Null for a key that is free. */
    readonly all: (string | null)[] = [],
    public uses = new Int32Array(0), // [key]
  ) {
    for (let key = 0; key < all.length; key++) {
      const name = all[key];
      if (name === null) this.freeKeys.push(key);
      else this.keys.set(name, key);
    }
  }

  get inUse(): string[] {
    return [...this.keys.keys()];
  }

  has(name: string): boolean {
    return this.keys.has(name);
  }

  keyOf(name: string): number {
    return this.keys.get(name) ?? none;
  }

  nameOf(key: number): string {
    return this.all[key] as string;
  }

  /** Counts one more use, and gives the key. */
  use(name: string): number {
    let key = this.keys.get(name);
    if (key === undefined) {
      key = this.freeKeys.pop() ?? this.all.length;
      this.keys.set(name, key);
      this.all[key] = name;
      this.uses = grown(this.uses, key + 1);
    }
    this.uses[key]++;
    return key;
  }

  release(key: number): void {
    if (key === none || --this.uses[key] > 0) return;
    this.keys.delete(this.nameOf(key));
    this.all[key] = null;
    this.freeKeys.push(key);
  }
}
