// Each item's variants, as lists linked through typed arrays.

import { grown } from "../engine/grow.js";

export class Variants {
  count = 0;
  // All [item], with -1 for none.
  private newest = new Int32Array(0);
  private older = new Int32Array(0);
  private newer = new Int32Array(0);

  has(parent: number): boolean {
    return parent < this.newest.length && this.newest[parent] >= 0;
  }

  /** In the order in which they were added. */
  of(parent: number): number[] {
    const variants: number[] = [];
    if (!this.has(parent)) return variants;
    for (let item = this.newest[parent]; item >= 0; item = this.older[item]) variants.push(item);
    return variants.reverse();
  }

  add(parent: number, variant: number): void {
    this.newest = grown(this.newest, parent + 1, -1);
    this.older = grown(this.older, variant + 1, -1);
    this.newer = grown(this.newer, variant + 1, -1);
    const older = this.newest[parent];
    if (older >= 0) this.newer[older] = variant;
    this.older[variant] = older;
    this.newer[variant] = -1;
    this.newest[parent] = variant;
    this.count++;
  }

  remove(parent: number, variant: number): void {
    const [older, newer] = [this.older[variant], this.newer[variant]];
    if (older >= 0) this.newer[older] = newer;
    if (newer >= 0) this.older[newer] = older;
    else this.newest[parent] = older;
    this.count--;
  }
}
