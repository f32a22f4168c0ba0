// Batches that form by themselves under load, and cost no wait when there is none.

import DataLoader from "dataloader";

/**
 * A batch leaves in this turn of the event loop if one of the `lanes` is free. Otherwise it stays
 * open, and takes in every key that comes until one is. Nothing is cached.
 */
export function batchLoader<Key, Value>(
  load: (keys: readonly Key[]) => Promise<(Value | Error)[]>,
  lanes = 1,
): DataLoader<Key, Value> {
  let busy = 0;
  let waiting: (() => void) | undefined;
  const leave = (): void => {
    if (!waiting || busy === lanes) return;
    const dispatch = waiting;
    waiting = undefined;
    busy++;
    dispatch();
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
    batchScheduleFn(dispatch): void {
      waiting = dispatch;
      leaveSoon();
    },
  });
}
