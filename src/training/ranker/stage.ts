// The ranker's part in the training of any kind of model: what is held out for it, and its fitting.

import { Bitmap } from "../../engine/bitmap.js";
import { defaultLimits } from "../../limits.js";
import { suggestionCount } from "../../lists/sources/model.js";
import type { Histories } from "../../models/histories.js";
import { layoutOf, type StepLayout } from "../../models/kinds/generative/steps.js";
import { modelKind } from "../../models/kinds.js";
import type { TrainedModel, TrainingMonitor } from "../../models/learning.js";
import { type ModelBytes, readModelFile } from "../../models/model-file.js";
import { withCartAsHistory } from "../../models/ranker/advice.js";
import type { Random } from "../../tensor/random.js";
import { type RankerWork, startRanker } from "./beside.js";
import type { AdviserPart, ListMakers } from "./candidate-lists.js";
import { dividePeriods, type Periods } from "./hold-out.js";
import { askingOf, questionsOf, type TimedQuestion } from "./questions.js";
import { type Fitted, replayAndFit } from "./replay-and-fit.js";

/** With fewer to learn from, a ranker does worse with a cart than the counts' own formula. */
const leastCarts = 1_000;

/** A model as it stood before it learned from the held-out events. */
export interface EarlyModel {
  /** A model file, whose items are the training's rows. */
  bytes: ModelBytes;
  /** How many questions it can answer in a few minutes. */
  mostQuestions: number;
}

export class RankerStage {
  readonly layout: StepLayout;
  /** Missing if there are too few events. */
  readonly periods?: Periods;
  readonly questions: TimedQuestion[];

  constructor(
    histories: Histories,
    itemCount: number,
    private readonly random: Random,
    private readonly monitor: TrainingMonitor,
  ) {
    this.layout = layoutOf(histories);
    this.periods = dividePeriods(histories, itemCount, this.layout.hasOrders, random);
    this.questions = this.periods ? questionsOf(this.periods, random) : [];
  }

  /**
   * The kinds of list that such events can teach. The others go by the counts' own formulas. Orders
   * show companions, so a ranker that learned from them would offer those as alternatives too.
   */
  listsFor(questions: TimedQuestion[] = []): string[] {
    const carts = questions.filter(({ cart, isReported }) => cart.length > 0 && !isReported);
    const forOrders = carts.length >= leastCarts ? ["boughtTogether", "buyAgain"] : [];
    return ["forYou", "rank", "search", ...(this.layout.hasOrders ? forOrders : ["similar"])];
  }

  /** Undefined if there are too few events. `makersFor` is given the questions that will be asked. */
  async start(
    makersFor: (questions: TimedQuestion[]) => Promise<Omit<ListMakers, "adviser">>,
    early?: EarlyModel,
  ): Promise<RankerWork | undefined> {
    const { periods, random, monitor } = this;
    if (!periods) return undefined;
    const drawn = early && random.sample(this.questions.length, early.mostQuestions).sort();
    const questions = drawn ? Array.from(drawn, (at) => this.questions[at]) : this.questions;
    const task = {
      periods,
      questions,
      makers: await makersFor(questions),
      hasOrders: this.layout.hasOrders,
      kinds: this.listsFor(questions),
      seed: random.below(2 ** 31),
    };
    if (!early) return startRanker(task, monitor);
    const finish = async (): Promise<Fitted | undefined> => {
      const adviser = await this.consult(early, periods, questions);
      const advised = { ...task, makers: { ...task.makers, adviser } };
      return replayAndFit(advised, monitor).finally(() => adviser.model.release());
    };
    return { finish, stop: async (): Promise<void> => {} };
  }

  private async consult(
    { bytes }: EarlyModel,
    { histories }: Periods,
    questions: TimedQuestion[],
  ): Promise<AdviserPart> {
    const file = readModelFile<TrainedModel>(bytes);
    const kind = modelKind(file.kind);
    const model = await kind.load(file, defaultLimits);
    const eligible = { key: "", items: new Bitmap(file.itemNumbers), catalogVersion: 0 };
    const options = { count: suggestionCount, strategy: "AUTO", isComparing: true } as const;
    return {
      model,
      scoresNewItems: kind.generates === "queries",
      async suggest(at): Promise<number[]> {
        const query = { ...askingOf(histories, questions[at]), masked: [...questions[at].masked] };
        const [{ entries }] = await model.recommend(eligible, options, [withCartAsHistory(query)]);
        return entries.map(({ item }) => item);
      },
    };
  }
}
