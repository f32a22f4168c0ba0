// When a quota is due. Each counts in blocks of `every` places from the start of the feed.

import type { Bitmap } from "../../engine/bitmap.js";
import type { Quota } from "../../store/config/placement-definition.js";

type Counted = Pick<Quota, "count" | "every"> & { items: Bitmap };

/**
 * Those that want the place after `items`, the most pressing first. A quota's places are spread
 * evenly (2 of 10 are the 3rd and the 8th), and come sooner where pins and other quotas leave no
 * room later. Members that are in the block anyway count.
 */
export function dueQuotas<One extends Counted>(
  quotas: One[],
  items: number[],
  pins: Map<number, { item: number }>,
): One[] {
  const place = items.length;
  const pinnedBefore = (end: number): number[] =>
    [...pins].filter(([at]) => at > place && at < end).map(([, { item }]) => item);
  const states = quotas.map((quota) => {
    const start = place - (place % quota.every);
    const end = start + quota.every;
    const have = [...items.slice(start), ...pinnedBefore(end)].filter((item) =>
      quota.items.has(item),
    ).length;
    const isSpreadHere = place - start >= Math.floor(((have + 0.5) * quota.every) / quota.count);
    return { quota, end, lack: Math.max(0, quota.count - have), isSpreadHere };
  });
  const demandUpTo = (deadline: number): number =>
    states.reduce(
      (sum, { quota, end, lack }) =>
        sum +
        (end > deadline ? 0 : lack + quota.count * Math.floor((deadline - end) / quota.every)),
      0,
    );
  const isTight = (deadline: number): boolean =>
    demandUpTo(deadline) >= deadline - place - pinnedBefore(deadline).length;
  const tightUntil = Math.max(...states.map(({ end }) => (isTight(end) ? end : 0)));
  return states
    .filter(({ end, lack, isSpreadHere }) => lack > 0 && (isSpreadHere || end <= tightUntil))
    .sort((a, b) => a.end - b.end)
    .map(({ quota }) => quota);
}
