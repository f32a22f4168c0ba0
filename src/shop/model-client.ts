// The main thread's side of a loaded model. Requests that wait for it go to its threads in one call.

import type DataLoader from "dataloader";
import type { EligibleItems } from "../engine/live-tries.js";
import { InputError } from "../errors.js";
import { wordRow } from "../models/content/word-rows.js";
import { HistoryProfile } from "../models/facts/history-profile.js";
import { ItemFacts } from "../models/facts/item-facts.js";
import type { ModelBytes } from "../models/model-file.js";
import type {
  Entry,
  ItemChanges,
  Proposal,
  RankerInputs,
  Ranking,
  RankOptions,
  RankQuery,
  RescoreTask,
  ServingOptions,
} from "../models/serving.js";
import { ModelThreads } from "../models/threads/model-threads.js";
import { batchLoader } from "./batching.js";

interface Task {
  /** Asked when its turn comes, so that nothing is computed for a client that has gone. */
  isAbandoned?(): boolean;
}

interface SearchTask extends Task {
  eligible: EligibleItems;
  options: RankOptions;
  query: RankQuery;
}

type Batches<Given, Answer> = DataLoader<Given, Answer & { batchSize: number }>;

/** What a model with a ranker keeps on the main thread, for sources and signals. */
export interface Ranker extends Omit<RankerInputs, "tables"> {
  profile: HistoryProfile;
}

export class ModelClient {
  readonly rankings: Batches<SearchTask, Ranking>;
  readonly suggestions: Batches<SearchTask, Ranking>;
  readonly proposals: Batches<SearchTask, Proposal>;
  readonly rescorings: Batches<Task & { list: RescoreTask }, { entries: Entry[] }>;

  private constructor(
    readonly threads: ModelThreads,
    readonly ranker?: Ranker,
  ) {
    this.rankings = this.batches(bySearch, (tasks) =>
      threads.onAny("recommend", tasks[0].eligible, tasks[0].options, queriesOf(tasks)),
    );
    this.suggestions = this.batches(bySearch, (tasks) =>
      threads.onAny("suggest", tasks[0].eligible, tasks[0].options, queriesOf(tasks)),
    );
    this.proposals = this.batches(bySearch, (tasks) =>
      threads.onAny("propose", tasks[0].eligible, tasks[0].options, queriesOf(tasks)),
    );
    this.rescorings = this.batches(
      (tasks) => [tasks],
      async (tasks) => {
        const lists = await threads.onAny(
          "rescore",
          tasks.map(({ list }) => list),
        );
        return lists.map((entries) => ({ entries }));
      },
    );
  }

  static async start(
    bytes: ModelBytes | Promise<ModelBytes>,
    threadCount: number,
    options: ServingOptions,
  ): Promise<ModelClient> {
    const threads = await ModelThreads.start(bytes, threadCount, options);
    if (!threads.traits.hasRanker) return new ModelClient(threads);
    const { tables, ...ranker } = await threads.onFirst("rankerInputs").catch(async (error) => {
      await threads.stop();
      throw error;
    });
    return new ModelClient(threads, {
      profile: new HistoryProfile(new ItemFacts(tables)),
      ...ranker,
    });
  }

  async update(changes: ItemChanges): Promise<void> {
    const [words] = await this.threads.onAll("update", changes);
    if (!this.ranker) return;
    const { profile } = this.ranker;
    for (const item of changes.removed) profile.facts.dropWords(item);
    for (const [at, { item }] of changes.reworded.entries())
      profile.facts.setWords(item, wordRow(words, at));
    profile.forget();
  }

  /** `divide` says which tasks can go in one call. A call that fails fails only its own tasks. */
  private batches<Given extends Task, Answer>(
    divide: (tasks: Given[]) => Given[][],
    call: (tasks: Given[]) => Promise<Answer[]>,
  ): Batches<Given, Answer> {
    return batchLoader(async (tasks) => {
      const answers = new Map<Given, (Answer & { batchSize: number }) | Error>();
      const send = async (batch: Given[]): Promise<void> => {
        const all = await call(batch).catch((error: Error) => error);
        for (const [at, task] of batch.entries())
          answers.set(task, Array.isArray(all) ? { ...all[at], batchSize: batch.length } : all);
      };
      const wanted = tasks.filter(({ isAbandoned }) => !isAbandoned?.());
      if (wanted.length > 0) await Promise.all(divide(wanted).map(send));
      return tasks.map(
        (task) => answers.get(task) ?? new InputError("The client left before its turn."),
      );
    }, this.threads.count);
  }
}

function queriesOf(tasks: SearchTask[]): RankQuery[] {
  return tasks.map(({ query }) => query);
}

/** Those that share their eligible items and their options go together. */
function bySearch(tasks: SearchTask[]): SearchTask[][] {
  const batches = new Map<object, Map<string, SearchTask[]>>();
  for (const task of tasks) {
    const byOptions = batches.get(task.eligible.items) ?? new Map<string, SearchTask[]>();
    batches.set(task.eligible.items, byOptions);
    const key = JSON.stringify(task.options);
    if (!byOptions.get(key)?.push(task)) byOptions.set(key, [task]);
  }
  return [...batches.values()].flatMap((byOptions) => [...byOptions.values()]);
}
