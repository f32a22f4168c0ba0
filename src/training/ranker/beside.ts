// Fits a ranker in a thread of its own. That is mostly JavaScript, and fills the time that the
// network's last steps leave the second core idle.

import type { TrainingMonitor, TrainingProgress } from "../../models/learning.js";
import { spareMemoryBytes } from "../../models/memory.js";
import { inThread } from "../thread.js";
import { type Fitted, type RankerTask, replayAndFit } from "./replay-and-fit.js";

export interface RankerWork {
  /** Its progress is reported only from this call on, so that stages do not alternate. */
  finish(): Promise<Fitted | undefined>;
  /** Gives it up, if it has not finished. */
  stop(): Promise<void>;
}

/** With more, the thread's copy of them takes too much memory. */
const mostEvents = 2_000_000;
/** The thread's lists and the network's last steps are in memory together. */
const leastSpareBytes = 2 ** 31;

/** The result is the same whether or not it gets a thread. For few questions, starting one takes longer than it saves. */
export function startRanker(
  task: RankerTask,
  monitor: TrainingMonitor,
  leastQuestions = 5_000,
): RankerWork {
  const hasRoom =
    task.periods.histories.items.length <= mostEvents && spareMemoryBytes() > leastSpareBytes;
  if (task.questions.length < leastQuestions || !hasRoom)
    return { finish: () => replayAndFit(task, monitor), stop: async (): Promise<void> => {} };
  const stopping = new AbortController();
  let isAwaited = false;
  const report = (progress: TrainingProgress): void => {
    if (!isAwaited) return;
    monitor.report(progress);
    try {
      monitor.checkCanceled();
    } catch (reason) {
      stopping.abort(reason);
    }
  };
  const fitting = inThread((thread, canceled) => thread.fitRanker(task, canceled), {
    report,
    signal: stopping.signal,
  });
  const ended = Promise.allSettled([fitting]);
  return {
    finish(): Promise<Fitted | undefined> {
      isAwaited = true;
      return fitting;
    },
    async stop(): Promise<void> {
      stopping.abort();
      await ended;
    },
  };
}
