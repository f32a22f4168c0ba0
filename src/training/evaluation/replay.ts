// The replay: trains once on a shop's first orders, and goes through the rest in the order of time.
// It asks about every third one, through the code that serves, and then records it like the others.

import { setImmediate } from "node:timers/promises";
import { range } from "es-toolkit/math";
import { InputError } from "../../errors.js";
import { makeList } from "../../lists/make-list.js";
import type { PageRequest } from "../../lists/request.js";
import { type Histories, keepEvents } from "../../models/histories.js";
import type { Figures } from "../../models/learning.js";
import type { Shop } from "../../shop/shop.js";
import { summarize } from "../../store/events/summary.js";
import type { CatalogTrainingData } from "../../store/models/training-data.js";
import { Random } from "../../tensor/random.js";
import { PlainRules } from "../replay/rules.js";
import { figuresOf, type Question, questionsAbout, type Task, tasks } from "../replay/tasks.js";
import { type Basket, basketsOf, eventsOf, Timeline } from "../replay/timeline.js";
import type { TrainingOptions } from "../thread.js";
import { leastLaterOrders, tooFewLaterOrders } from "./later-orders.js";
import { type Estimate, estimateOf } from "./metrics.js";
import type { SplitName } from "./split.js";

export interface TaskResults {
  task: Task;
  questions: number;
  /** Both at 10. A list that does not apply to the task is left out. */
  results: { name: string; ndcg: Estimate; recall: Estimate }[];
}

const [latestShare, askEvery, listLength] = [0.1, 3, 10];
/** The plain rules count this many orders before the first question, which bounds their memory. */
const mostCounted = 100_000;

export class Replay {
  readonly training: Histories;
  private readonly baskets: Basket[];
  /** By the basket's place. */
  private readonly asked = new Map<number, Question[]>();
  /** By the list's name: for each run, the figures of each question. */
  private readonly runs = new Map<string, Map<Question, Figures>[]>();

  constructor(
    private readonly data: CatalogTrainingData,
    split: SplitName,
    sample = Infinity,
    /** For a stored model: whether it may have learned from this event. The replay starts after the last such. */
    isLearned?: (event: number) => boolean,
  ) {
    const { histories } = data;
    this.baskets = basketsOf(histories);
    const periods = split === "test" ? 1 : 2;
    const [from, until] = isLearned
      ? this.spanAfter(isLearned)
      : [periods, periods - 1].map((count) =>
          Math.floor(this.baskets.length * (1 - count * latestShare)),
        );
    const places = Array.from(
      new Random(1).sample(Math.ceil((until - from) / askEvery), sample).sort(),
      (at) => from + askEvery * at,
    );
    if (from === 0 || places.length === 0)
      throw new InputError("A replay needs at least ten orders, or events. Import more events.");
    for (const place of places)
      this.asked.set(place, questionsAbout(histories, this.baskets[place]));
    const isLate = new Uint8Array(histories.items.length);
    for (const { event, end } of this.baskets.slice(from)) isLate.fill(1, event, end);
    this.training = keepEvents(histories, (event) => !isLate[event]);
  }

  private spanAfter(isLearned: (event: number) => boolean): number[] {
    const { baskets } = this;
    const from = 1 + baskets.findLastIndex(({ event, end }) => range(event, end).some(isLearned));
    if (baskets.length - from >= leastLaterOrders) return [from, baskets.length];
    throw new InputError(tooFewLaterOrders(baskets.length - from));
  }

  /** With no `modelId`, the lists come from the live counts alone. */
  async askShop(
    name: string,
    shop: Shop,
    { modelId, without }: { modelId?: string; without?: PageRequest["without"] },
    monitor: TrainingOptions,
  ): Promise<void> {
    const { histories, ids, itemNumbers } = this.data;
    const rowOf = new Map(Array.from(itemNumbers, (item, row) => [item, row]));
    const timeline = new Timeline(histories, this.baskets, shop.db.limits.popularityEvents, ids);
    shop.givenEvents = timeline.events;
    const run = this.startRun(name);
    await this.inTurn(name, monitor, async (place, questions) => {
      timeline.advanceTo(place);
      const { start, event } = this.baskets[place];
      const events = summarize(
        eventsOf(histories, start, event, ids),
        shop.config.eventTypes,
        shop.db.limits.summaryBytes,
      );
      const answer = async (question: Question): Promise<void> => {
        const { task, cart, isPersonal, wanted } = question;
        const request: PageRequest = {
          kind: task === "trending" ? "popular" : cart.length > 0 ? "boughtTogether" : "forYou",
          itemIds: cart.map((row) => ids[row]),
          givenEvents: isPersonal ? events : [],
          options: { model: modelId, includeSeen: task === "next order" },
          hasNoModel: modelId === undefined,
          without,
          first: listLength,
          // Enforced sets are lifted, so that the figures do not move with today's stock.
          isEnforced: false,
        };
        const { entries } = await makeList(shop, request);
        run.set(
          question,
          figuresOf(
            entries.map(({ item }) => rowOf.get(item) ?? -1),
            wanted,
          ),
        );
      };
      await Promise.all(questions.map(answer));
    });
  }

  async askRules(monitor: TrainingOptions): Promise<void> {
    const rules = new PlainRules(this.data.histories);
    const [first] = this.asked.keys();
    let recorded = Math.max(0, first - mostCounted);
    await this.inTurn("Plain rules", monitor, async (place, questions) => {
      while (recorded < place) rules.record(this.baskets[recorded++]);
      for (const question of questions) {
        for (const [rule, list] of rules.listsFor(question, listLength))
          (this.runs.get(rule)?.[0] ?? this.startRun(rule)).set(
            question,
            figuresOf(list, question.wanted),
          );
      }
    });
  }

  results(): TaskResults[] {
    return tasks.flatMap((task) => {
      const questions = [...this.asked.values()]
        .flat()
        .filter((question) => question.task === task);
      const users = questions.map(({ basket }) => basket);
      const results = [...this.runs]
        .filter(([, [first]]) => questions.every((question) => first.has(question)))
        .map(([name, runs]) => {
          const estimate = (figure: keyof Figures): Estimate =>
            estimateOf(
              runs.map((run) =>
                questions.map((question) => (run.get(question) as Figures)[figure]),
              ),
              users,
            );
          return { name, ndcg: estimate("ndcg"), recall: estimate("recall") };
        });
      return questions.length > 0 ? { task, questions: questions.length, results } : [];
    });
  }

  private startRun(name: string): Map<Question, Figures> {
    const run = new Map<Question, Figures>();
    this.runs.set(name, [...(this.runs.get(name) ?? []), run]);
    return run;
  }

  private async inTurn(
    stage: string,
    { report, signal }: TrainingOptions,
    ask: (place: number, questions: Question[]) => Promise<void>,
  ): Promise<void> {
    let done = 0;
    for (const [place, questions] of this.asked) {
      signal?.throwIfAborted();
      await ask(place, questions);
      report?.({ stage, done: ++done, total: this.asked.size });
      // A rule never waits for anything, so an interrupt could not get in.
      await setImmediate();
    }
  }
}
