// Batches that form by themselves under load, and cost no wait when there is none.

import DataLoader from "dataloader";

export interface Pace {
  /** How many batches may be under way at once. */
  lanes: number;
  mostKeys: number;
}

/**
 * A batch leaves in this turn of the event loop if a lane is free. Otherwise it stays open, and takes
 * in keys until one is, or until it is full. Batches leave in order, and nothing is cached.
 */
export function batchLoader<Key, Value>(
  load: (keys: readonly Key[]) => Promise<(Value | Error)[]>,
  { lanes, mostKeys }: Pace = { lanes: 1, mostKeys: Infinity },
): DataLoader<Key, Value> {
  let busy = 0;
  const waiting: (() => void)[] = [];
  const leave = (): void => {
    for (const dispatch of waiting.splice(0, lanes - busy)) {
      busy++;
      dispatch();
    }
  };
  // After every socket that is ready now has been read, so that all their requests go together.
  const leaveSoon = (): void => void setImmediate(leave);
  const loadInLane = (keys: readonly Key[]): Promise<(Value | Error)[]> =>
    load(keys).finally(() => {
      busy--;
      leaveSoon();
    });
  return new DataLoader(loadInLane, {
    cache: false,
    maxBatchSize: mostKeys,
    batchScheduleFn(dispatch): void {
      waiting.push(dispatch);
      leaveSoon();
    },
  });
}
