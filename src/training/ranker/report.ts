// The figures that a training reports, from questions that no part of the model was fitted on.

import { meanBy } from "es-toolkit/math";
import type { Figures, TaskFigures, TrainingReport } from "../../models/learning.js";
import { PlainRules } from "../replay/rules.js";
import { figuresOf, tasks } from "../replay/tasks.js";
import type { Periods } from "./hold-out.js";
import type { TimedQuestion } from "./questions.js";

/** The rule of pairs counts only the latest orders, or it could take more memory than the training. */
const mostPairs = 8_000_000;

/** `lists` holds the model's answer to each question. */
export function validationOf(
  { histories, baskets, isByUser }: Periods,
  questions: TimedQuestion[],
  lists: number[][],
): TrainingReport["validation"] {
  const rules = new PlainRules(histories);
  let firstPaired = baskets.length;
  for (let pairs = 0; firstPaired > 0 && pairs < mostPairs; firstPaired--)
    pairs += (baskets[firstPaired - 1].end - baskets[firstPaired - 1].event) ** 2;
  let recorded = 0;
  const answers = [...questions.keys()]
    .sort((a, b) => questions[a].moment - questions[b].moment)
    .map((at) => {
      const { moment, task, wanted } = questions[at];
      for (; recorded < moment; recorded++)
        rules.record(baskets[recorded], recorded >= firstPaired);
      const byRule = new Map(
        Array.from(rules.listsFor(questions[at], 10), ([rule, list]) => [
          rule,
          figuresOf(list, wanted),
        ]),
      );
      return { task, model: figuresOf(lists[at], wanted), byRule };
    });
  const meanOf = (all: Figures[]): Figures => ({
    recall: meanBy(all, ({ recall }) => recall),
    ndcg: meanBy(all, ({ ndcg }) => ndcg),
  });
  const byTask = tasks.flatMap((task) => {
    const own = answers.filter((answer) => answer.task === task);
    if (own.length === 0) return [];
    const ofRule = (rule: string): Figures =>
      meanOf(own.map(({ byRule }) => byRule.get(rule) as Figures));
    const [rule] = [...own[0].byRule.keys()].sort((a, b) => ofRule(b).ndcg - ofRule(a).ndcg);
    const figures: TaskFigures = {
      task,
      questions: own.length,
      model: meanOf(own.map(({ model }) => model)),
      rule,
      byRule: ofRule(rule),
    };
    return { figures, popularity: ofRule("best sellers") };
  });
  // Outside orders, a list leaves out what has been seen unless it is asked not to.
  const headline =
    byTask.find(({ figures }) => isByUser && figures.task === "discovery") ?? byTask[0];
  if (!headline) return undefined;
  const { questions: events, model, task } = headline.figures;
  return {
    events,
    model,
    popularity: headline.popularity,
    task,
    tasks: byTask.map(({ figures }) => figures),
  };
}
