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
import { HistoryProfile } from "../../models/facts/history-profile.js";
import { factTablesOf, ItemFacts } from "../../models/facts/item-facts.js";
import { countEvents } from "../../models/histories.js";
import type { FirstStage } from "../../models/kinds/generative/model.js";
import type { OnProgress } from "../../models/learning.js";
import { countTransitions } from "../../models/transitions.js";
import { Affinities } from "../../shop/counts/affinity.js";
import { Counts } from "../../shop/counts/counts.js";
import { Shopper } from "../../shop/counts/shopper.js";
import { indicesBelow } from "../../tensor/matrix.js";
import type { QuantizedRows } from "../../tensor/quantized.js";
import type { Random } from "../../tensor/random.js";
import { deedsOf, mostUpdates, rowsAsItems, Timeline } from "../replay/timeline.js";
import { type CandidateList, listLength, packSignals } from "./fit-ranker.js";
import type { Periods } from "./hold-out.js";
import type { TimedQuestion } from "./questions.js";
import type { Shortlists } from "./shortlists.js";

/** As many as a request's beam gives. */
export const shortlistLength = 64;
/** One question in this many also gives a list drawn at random, as a small constraint set might be, and one a list of new items. */
const questionsPerExtraList = 8;

export interface Lists {
  fitted: CandidateList[];
  /** With all their candidates. */
  reported: Map<TimedQuestion, CandidateList>;
}

/** `asNew` holds the vectors that the items would have with no events. */
export async function candidateLists(
  model: FirstStage,
  asNew: QuantizedRows,
  { histories, baskets, training }: Periods,
  questions: TimedQuestion[],
  { queries, lists: shortlists }: Shortlists,
  random: Random,
  onProgress: OnProgress,
): Promise<Lists> {
  const rowCount = model.eventCounts.length;
  const itemNumbers = indicesBelow(rowCount);
  const counted = {
    itemNumbers,
    words: model.words,
    eventCounts: countEvents(training, rowCount),
    transitions: countTransitions(training, rowCount),
  };
  const profile = new HistoryProfile(
    new ItemFacts(factTablesOf(counted, model.contentSpace.vocabulary.terms)),
  );
  const timeline = new Timeline(histories, baskets, defaultLimits.popularityEvents);
  const counts = new Counts(timeline.events, rowsAsItems);
  const [affinities, signals] = [new Affinities(counts), new SignalReader(signalNames)];
  const eligible = { key: "", items: new Bitmap(itemNumbers), catalogVersion: 0 };
  const lists: Lists = { fitted: [], reported: new Map() };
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
    const network: Source = {
      name: "the network",
      shownAs: "MODEL",
      find: () => ({ items: shortlists[at] }),
    };
    const search: Search = {
      request: {},
      sources: [network, ...countedSources],
      options: { count: 10, strategy: "BEAM", rescore: true },
      shopper,
      counts,
      affinities,
      trained: { profile, subject: subjectFor(shopper, history, model.layout?.hasOrders ?? false) },
      asking: { history },
      signals,
    };
    const found = [
      ...itemsOf((await gatherCandidates(search, { eligible, masked, count: 10 })).found),
    ];
    const evidence = evidenceOf(search);
    const query = queries.data.subarray(at * queries.shape[1], (at + 1) * queries.shape[1]);
    const listOf = (
      rows: number[],
      most: number,
      change = (one: Candidate) => one,
      vectors = model.vectors,
    ): CandidateList => {
      const right = rows.filter((row) => wanted.has(row)).slice(0, most / 2);
      const wrong = rows.filter((row) => !wanted.has(row));
      const kept =
        wrong.length + right.length > most
          ? Array.from(random.sample(wrong.length, most - right.length), (place) => wrong[place])
          : wrong;
      const items = [...right, ...kept];
      return {
        items: Int32Array.from(items),
        rightCount: right.length,
        wantedCount: wanted.size,
        keptShare: kept.length / wrong.length || 1,
        similarities: Float32Array.from(items, (row) => similarity(query, vectors, row)),
        ...packSignals(
          signals.read(
            evidence,
            items.map((row) => change(candidateOf(evidence, row))),
          ),
        ),
      };
    };
    if (question.isReported) {
      lists.reported.set(question, listOf(found, Infinity));
      continue;
    }
    if (found.some((row) => wanted.has(row))) lists.fitted.push(listOf(found, listLength));
    const extra = at % questionsPerExtraList;
    if (extra > 1) continue;
    const drawn = [
      ...new Set([
        [...wanted][random.below(wanted.size)],
        ...random.sample(rowCount, listLength / 2),
      ]),
    ].filter((row) => !masked.has(row));
    const asUnseen = ({ item }: Candidate): Candidate => ({
      item,
      slot: -1,
      tally: undefined,
      row: -1,
    });
    lists.fitted.push(
      extra === 0
        ? listOf(drawn, listLength)
        : listOf(
            drawn.filter((row) => !shopper.habits.has(row)),
            listLength,
            asUnseen,
            asNew,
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
