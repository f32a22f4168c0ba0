// The lists that the ranker learns from. The sources and signals that serve make them, from the
// counts as they stood when each question was asked.

import { Bitmap } from "../../engine/bitmap.js";
import { defaultLimits } from "../../limits.js";
import { countedSources } from "../../lists/kinds.js";
import { itemsOf } from "../../lists/rank/rank.js";
import { type Candidate, candidateOf } from "../../lists/rank/signal.js";
import { SignalReader, signalNames } from "../../lists/rank/signals.js";
import { evidenceOf, type Search, type Source } from "../../lists/search.js";
import { gatherCandidates } from "../../lists/sources/gather.js";
import { subjectFor } from "../../lists/sources/subject.js";
import type { WordRows } from "../../models/content/word-rows.js";
import { HistoryProfile } from "../../models/facts/history-profile.js";
import { factTablesOf, ItemFacts } from "../../models/facts/item-facts.js";
import { countEvents } from "../../models/histories.js";
import type { OnProgress } from "../../models/learning.js";
import { adviceOn, fillInAdvice } from "../../models/ranker/advice.js";
import type { ServingModel } from "../../models/serving.js";
import { countTransitions } from "../../models/transitions.js";
import type { Vocabulary } from "../../search/tf-idf.js";
import { Affinities } from "../../shop/counts/affinity.js";
import { Counts } from "../../shop/counts/counts.js";
import { Shopper } from "../../shop/counts/shopper.js";
import { indicesBelow, rowRange } from "../../tensor/matrix.js";
import type { QuantizedRows } from "../../tensor/quantized.js";
import type { Random } from "../../tensor/random.js";
import { deedsOf, mostUpdates, rowsAsItems, Timeline } from "../replay/timeline.js";
import { type CandidateList, listLength, packSignals } from "./fit-ranker.js";
import type { Periods } from "./hold-out.js";
import { askingOf, type TimedQuestion } from "./questions.js";
import type { Shortlists } from "./shortlists.js";

/** As many as a request's beam gives. */
export const shortlistLength = 64;
/** One question in this many also gives a list drawn at random, as a small constraint set might be, and one a list of new items. */
const questionsPerExtraList = 8;
/** In the list of one more, this share passes for new. So the ranker learns that a new item is unknown, not unwanted. */
const mixedNewShare = 0.25;
/**
 * The network has learned from the content of an item that only passes for new, so it knows that item
 * better than it will know a new one. Noise of this size on the cosine makes up for that.
 */
const asNewNoise = 0.14;

export interface Lists {
  fitted: CandidateList[];
  /** With all their candidates. */
  reported: Map<TimedQuestion, CandidateList>;
}

export interface NetworkPart extends Shortlists {
  vectors: QuantizedRows;
  /** The vectors that the items would have with no events. */
  asNew: QuantizedRows;
}

export interface AdviserPart {
  model: ServingModel;
  scoresNewItems: boolean;
  suggest(question: number): Promise<number[]>;
}

/** What lists are made from, beside the counts. At least one of the last two is there. */
export interface ListMakers {
  words: WordRows;
  vocabulary: Vocabulary;
  network?: NetworkPart;
  adviser?: AdviserPart;
}

export async function candidateLists(
  { words, vocabulary, network, adviser, hasOrders }: ListMakers & { hasOrders: boolean },
  { histories, baskets, training }: Periods,
  questions: TimedQuestion[],
  random: Random,
  onProgress: OnProgress,
): Promise<Lists> {
  const rowCount = words.offsets.length - 1;
  const itemNumbers = indicesBelow(rowCount);
  const counted = {
    itemNumbers,
    words,
    eventCounts: countEvents(training, rowCount),
    transitions: countTransitions(training, rowCount),
  };
  const profile = new HistoryProfile(new ItemFacts(factTablesOf(counted, vocabulary)));
  const timeline = new Timeline(histories, baskets, defaultLimits.popularityEvents);
  const counts = new Counts(timeline.events, rowsAsItems);
  const [affinities, signals] = [new Affinities(counts), new SignalReader(signalNames)];
  const eligible = { key: "", items: new Bitmap(itemNumbers), catalogVersion: 0 };
  const lists: Lists = { fitted: [], reported: new Map() };
  // It also has a place for items with only held-out events. A score for those would give them away.
  const isKnownToAdviser = (row: number): boolean =>
    adviser?.scoresNewItems === true || counted.eventCounts[row] > 0;
  const inTime = [...questions.keys()].sort((a, b) => questions[a].moment - questions[b].moment);

  for (const [done, at] of inTime.entries()) {
    const question = questions[at];
    const { basket, isPersonal, cart, recent, masked, wanted } = question;
    if (done % Math.ceil(questions.length / mostUpdates) === 0) {
      timeline.advanceTo(question.moment);
      counts.catchUp();
      onProgress(done, questions.length);
    }
    const glances = recent.map((item) => ({
      item,
      seconds: Infinity,
      isPurchase: false,
      isInOrder: false,
    }));
    const deeds = [
      ...(isPersonal ? deedsOf(histories, basket.start, basket.event) : []),
      ...glances,
    ];
    const [shopper, history] = [new Shopper(deeds, cart, counts), deeds.map(({ item }) => item)];
    const advised = (await adviser?.suggest(at)) ?? [];
    const suggested = [...(network?.lists[at] ?? []), ...advised.filter(isKnownToAdviser)];
    const models: Source = {
      name: "the models",
      shownAs: "MODEL",
      find: () => ({ items: suggested }),
    };
    const search: Search = {
      request: {},
      sources: [models, ...countedSources],
      options: { count: 10, strategy: "BEAM", rescore: true },
      shopper,
      counts,
      affinities,
      trained: { profile, subject: subjectFor(shopper, history, hasOrders) },
      asking: { history },
      signals,
    };
    const found = [
      ...itemsOf((await gatherCandidates(search, { eligible, masked, count: 10 })).found),
    ];
    const extra = question.isReported ? -1 : at % questionsPerExtraList;
    const drawn =
      extra === 0 || extra === 1
        ? [
            ...new Set([
              [...wanted][random.below(wanted.size)],
              ...random.sample(rowCount, listLength / 2),
            ]),
          ].filter((row) => !masked.has(row))
        : [];
    const advice =
      adviser &&
      (await adviceOn(adviser.model, askingOf(histories, question), [
        ...new Set([...found, ...drawn]),
      ]));
    const evidence = evidenceOf(search);
    const query = network && rowRange(network.queries, at, at + 1).data;
    const noise = query ? asNewNoise * Math.hypot(...query) : 0;
    const scoreOf = ({ item, row }: Candidate): number => {
      if (!network || !query) return 0;
      if (row >= 0) return similarity(query, network.vectors, item);
      return similarity(query, network.asNew, item) + noise * random.normal();
    };
    /** Each item passes for a new one by the chance `newShare`, unless the shopper knows it. */
    const listOf = (rows: number[], most: number, newShare = 0): CandidateList => {
      const right = rows.filter((row) => wanted.has(row)).slice(0, most / 2);
      const wrong = rows.filter((row) => !wanted.has(row));
      const kept =
        wrong.length + right.length > most
          ? Array.from(random.sample(wrong.length, most - right.length), (place) => wrong[place])
          : wrong;
      const hasFirstEvents = newShare > 0 && newShare < 1 && random.chance(0.5);
      const candidates = [...right, ...kept].map((item): Candidate => {
        const known = candidateOf(evidence, item);
        if (newShare === 0 || shopper.habits.has(item) || !random.chance(newShare)) return known;
        return hasFirstEvents ? { ...known, row: -1 } : { item, slot: -1, row: -1 };
      });
      const values = signals.read(evidence, candidates);
      const adviceFor = ({ item, row }: Candidate): number | undefined =>
        isKnownToAdviser(row) ? advice?.get(item)?.score : undefined;
      if (advice) fillInAdvice(values, signalNames, candidates.map(adviceFor));
      return {
        items: Int32Array.from(candidates, ({ item }) => item),
        rightCount: right.length,
        wantedCount: wanted.size,
        keptShare: kept.length / wrong.length || 1,
        similarities: Float32Array.from(candidates, scoreOf),
        ...packSignals(values),
      };
    };
    if (question.isReported) {
      lists.reported.set(question, listOf(found, Infinity));
      continue;
    }
    if (found.some((row) => wanted.has(row)))
      lists.fitted.push(listOf(found, listLength, extra === 2 ? mixedNewShare : 0));
    if (extra === 0) lists.fitted.push(listOf(drawn, listLength));
    if (extra === 1)
      lists.fitted.push(
        listOf(
          drawn.filter((row) => !shopper.habits.has(row)),
          listLength,
          1,
        ),
      );
  }
  return { ...lists, fitted: lists.fitted.filter(({ rightCount }) => rightCount > 0) };
}

function similarity(
  query: Float32Array,
  { values, scales, width }: QuantizedRows,
  row: number,
): number {
  let sum = 0;
  for (let at = 0; at < width; at++) sum += query[at] * values[row * width + at];
  return sum * scales[row];
}
