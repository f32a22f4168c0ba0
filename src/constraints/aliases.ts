// The other names of items. An alias has a number of its own, as a deleted item has.

export class Aliases {
  private readonly items = new Map<number, number>();
  private readonly byItem = new Map<number, number[]>();

  /** The number itself, unless it is an alias's. */
  itemBehind(number: number): number {
    return this.items.get(number) ?? number;
  }

  of(item: number): readonly number[] {
    return this.byItem.get(item) ?? [];
  }

  /** Gives the items whose aliases have changed. */
  put(alias: number, item: number | null): number[] {
    const before = this.items.get(alias) ?? null;
    if (before === item) return [];
    if (before !== null) {
      const others = this.of(before).filter((other) => other !== alias);
      if (others.length > 0) this.byItem.set(before, others);
      else this.byItem.delete(before);
      this.items.delete(alias);
    }
    if (item !== null) {
      this.byItem.set(item, [...this.of(item), alias]);
      this.items.set(alias, item);
    }
    return [before, item].filter((one) => one !== null);
  }
}
