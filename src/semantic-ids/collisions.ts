// Separates items that got the same ID. A shared ID has the probability of all its items
// together, so they would crowd better items out of the top of a list.

/**
 * Changes `codes` [item, level]: of the items in `order` that share an ID, the first keeps it, and
 * the others take the next free last code. Under a prefix with no code free, they go on sharing.
 * The items in `fixed` keep their IDs in any case.
 */
export function separateCollisions(
  codes: Int32Array,
  levels: number,
  codebookSize: number,
  order: Iterable<number>,
  fixed: Iterable<number> = [],
): void {
  const takenByPrefix = new Map<string, Set<number>>();
  const displaced: { at: number; taken: Set<number> }[] = [];
  const take = (item: number, mayMove: boolean): void => {
    const at = (item + 1) * levels - 1;
    const prefix = codes.subarray(item * levels, at).join();
    const taken = takenByPrefix.get(prefix) ?? new Set();
    takenByPrefix.set(prefix, taken);
    if (mayMove && taken.has(codes[at])) displaced.push({ at, taken });
    else taken.add(codes[at]);
  };
  for (const item of fixed) take(item, false);
  for (const item of order) take(item, true);
  for (const { at, taken } of displaced) {
    if (taken.size === codebookSize) continue;
    while (taken.has(codes[at])) codes[at] = (codes[at] + 1) % codebookSize;
    taken.add(codes[at]);
  }
}

/** How many items have the ID of an earlier one. */
export function countCollisions(codes: Int32Array, levels: number): number {
  const ids = new Set<string>();
  for (let at = 0; at < codes.length; at += levels) ids.add(codes.subarray(at, at + levels).join());
  return codes.length / levels - ids.size;
}
