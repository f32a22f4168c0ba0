// Trains GPT4Rec: the language model first, then the settings of its search.

import { InputError } from "../../errors.js";
import { countEvents, type Histories, keepEvents, withExamples } from "../../models/histories.js";
import { readBaseModel } from "../../models/kinds/gpt4rec/base-model.js";
import {
  type CodedTitles,
  createLearner,
  lastTitleLoss,
} from "../../models/kinds/gpt4rec/learner.js";
import type { Gpt4RecModel, LanguageModel } from "../../models/kinds/gpt4rec/model.js";
import { wordingOf } from "../../models/kinds/gpt4rec/prompt.js";
import { type Gpt4RecSettings, resolveSettings } from "../../models/kinds/gpt4rec/settings.js";
import { buildTitleTrie } from "../../models/kinds/gpt4rec/title-trie.js";
import { learnVocabulary, titleCoder } from "../../models/kinds/gpt4rec/vocabulary.js";
import {
  type TrainingData,
  type TrainingMonitor,
  trainingThreads as threads,
} from "../../models/learning.js";
import { defaultBm25 } from "../../search/bm25.js";
import { wordsOf } from "../../search/words.js";
import { Random } from "../../tensor/random.js";
import { TrainingLoop } from "../loop.js";
import { type Guide, type HeldOut, reportOf } from "../validation.js";
import { tuneSearch } from "./gpt4rec-search.js";

/** How many held-out events give the loss, tune the search, and fit the ranker. A base model is far slower. */
const caseCounts = {
  small: { loss: 3_000, search: 1_000, ranker: 5_000 },
  base: { loss: 64, search: 32, ranker: 600 },
};

export async function trainGpt4Rec(
  data: TrainingData,
  given: Gpt4RecSettings,
  guide: Guide,
  monitor: TrainingMonitor,
): Promise<Gpt4RecModel> {
  const titles = data.contents.map(({ title }) => title);
  const itemCount = titles.length;
  const start = await startingModel(titles, data.histories, given);
  data.dropContents?.();
  const { settings } = start;
  const coder = titleCoder(start.vocabulary, settings.titleLength);
  const coded = { titles: titles.map(coder.encode), wording: wordingOf(settings, coder) };
  const isTitled = (row: number): boolean => coded.titles[row].length > 0;
  const titled = (all: Histories): Histories =>
    keepEvents(all, (event) => isTitled(all.items[event]));
  const histories = withExamples(titled(data.histories));
  if (histories.items.length === 0) {
    throw new InputError(
      'No event is on a title with a word of the vocabulary. Raise "vocabularySize".',
    );
  }
  const random = new Random(settings.seed);
  const cases = guide.heldOut?.cases.filter(({ event }) => isTitled(data.histories.items[event]));
  const early = guide.heldOut && titled(guide.heldOut.training);
  const heldOut =
    guide.heldOut && cases?.length && early?.items.length ? { ...guide.heldOut, cases } : undefined;
  const training = heldOut ? (early as Histories) : histories;
  const trieOf = (events: Histories): LanguageModel["trie"] =>
    settings.knownTitles
      ? buildTitleTrie(coded.titles, countEvents(events, itemCount), coder.separator)
      : undefined;
  const model = { ...start, trie: trieOf(training) };

  const learner = await createLearner(model, coded, random, { threads });
  const current = async (): Promise<LanguageModel> => ({
    ...model,
    weights: await learner.current(),
  });
  const counts = caseCounts[settings.base ? "base" : "small"];
  const prompts = heldOut && promptsOf(heldOut, counts.loss, coded, settings.historyLength);
  const lossOn = async (some: number[][][]): Promise<number> =>
    lastTitleLoss(await current(), some, coded.wording, {
      threads,
      onProgress: monitor.checkCanceled,
    });
  try {
    const loop = new TrainingLoop(learner, settings, monitor);
    const before = prompts && (await lossOn(prompts));
    await loop.climb(training, prompts && (async () => Math.exp(-(await lossOn(prompts)))));
    const titleLoss = prompts && { before: before as number, after: await lossOn(prompts) };
    const asked = heldOut && { ...heldOut, cases: heldOut.cases.slice(0, counts.search) };
    const tuned = asked && (await tuneSearch(await current(), titles, asked, given, monitor));
    const { k1 = defaultBm25.k1, b = defaultBm25.b } = tuned?.settings ?? given;
    const search = { settings: { ...settings, k1, b }, titles };
    if (heldOut) guide.onClimbed({ ...(await current()), ...search }, counts.ranker);
    model.trie = trieOf(histories);
    await loop.finish(histories);
    return {
      ...(await current()),
      ...search,
      report: { ...reportOf(loop.curve, tuned && { ...tuned, heldOut }), titleLoss },
    };
  } finally {
    await learner.release();
  }
}

async function startingModel(
  titles: (string | null)[],
  histories: Histories,
  given: Gpt4RecSettings,
): Promise<LanguageModel> {
  const eventCounts = countEvents(histories, titles.length);
  if (!titles.some((title, row) => eventCounts[row] > 0 && wordsOf(title ?? "").length > 0)) {
    throw new InputError(
      `GPT4Rec reads and searches titles, and none of the ${eventCounts.filter(Boolean).length} items with events has one. Import them with a title column, or use --kind generative, which needs none.`,
    );
  }
  const settings = resolveSettings(given, histories.items.length);
  if (settings.base) return readBaseModel(settings);
  const vocabulary = learnVocabulary(titles, eventCounts, settings);
  return {
    settings: { ...settings, vocabularySize: vocabulary.words.length },
    vocabulary,
    weights: {},
  };
}

/** A prompt for each case: the titles of the user's latest events, then the title to predict. */
function promptsOf(
  { histories, cases }: HeldOut,
  count: number,
  { titles }: CodedTitles,
  historyLength: number,
): number[][][] {
  return cases.slice(0, count).map(({ start, event }) => {
    const rows = histories.items.subarray(Math.max(start, event - historyLength), event + 1);
    return Array.from(rows, (row) => titles[row]).filter(({ length }) => length > 0);
  });
}
