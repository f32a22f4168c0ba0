// Writes the most likely next titles of a history, by beam search. They serve as search queries.

import { wordsOf } from "../../../search/words.js";
import { currentDevice } from "../../../tensor/device.js";
import { type Tensor, vectorOf } from "../../../tensor/graph.js";
import { MASKED } from "../../../tensor/layers.js";
import { add, reshape, topK } from "../../../tensor/ops.js";
import {
  compile,
  floatsOf,
  intsOf,
  type Session,
  type SessionOptions,
} from "../../../tensor/session.js";
import type { Interest } from "../../serving.js";
import { cachedRunGraph, KeyValueCache, type Token } from "./cached-run.js";
import type { LanguageModel } from "./model.js";
import { tokenCount } from "./network.js";
import { type PromptToken, requestTokens, type Wording, wordingOf } from "./prompt.js";
import { childOf, choicesAt, hasChoice, root } from "./title-trie.js";
import { type TitleCoder, titleCoder } from "./vocabulary.js";

/** A narrower network spends little of its time on its weights. */
const leastWidthInIntegers = 512;

interface Beam {
  written: number[];
  score: number;
  node: number;
  isEnded: boolean;
  /** Its tokens that no run has read yet, and the slot of the one before them. */
  unread: PromptToken[];
  after: number;
}

export class QueryWriter {
  private readonly coder: TitleCoder;
  private readonly wording: Wording;
  /** The keys and values of the words that every prompt starts with. */
  private opening?: Record<string, Tensor>;

  private constructor(
    private readonly model: LanguageModel,
    private readonly session: Session,
  ) {
    this.coder = titleCoder(model.vocabulary, model.settings.titleLength);
    this.wording = wordingOf(model.settings, this.coder);
  }

  static async compile(
    model: LanguageModel,
    {
      inIntegers = model.settings.width >= leastWidthInIntegers && currentDevice() === "cpu",
      ...options
    }: SessionOptions & { inIntegers?: boolean } = {},
  ): Promise<QueryWriter> {
    const { logProbs, added } = cachedRunGraph(model, { inIntegers });
    const { graph } = logProbs;
    const totals = reshape(add(logProbs, graph.input("scores", "float32", ["place", 1])), [-1]);
    const { values, indices } = topK(totals, graph.input("count", "int64", [1]), "best");
    const session = await compile(
      { ...added, best: values, picks: indices },
      { ...options, embedsMatrices: true },
    );
    return new QueryWriter(model, session);
  }

  /** At most `count` distinct queries, the most likely first. `titles` are oldest first. */
  async write(titles: (string | null | undefined)[], count: number): Promise<Interest[]> {
    const { settings } = this.model;
    const prompt = requestTokens(settings, this.wording, this.latestOf(titles));
    const cache = new KeyValueCache(settings, prompt.length + count * settings.titleLength);
    const opening = prompt.splice(0, this.wording.opening.length);
    if (opening.length > 0) {
      const tokens = chained(opening, -1, cache.size);
      this.opening ??= (await this.run(cache, [startWith(opening, -1)], 1)).outputs;
      cache.add(tokens, this.opening);
    }
    let beams = [startWith(prompt, opening.length > 0 ? cache.size - 1 : -1)];
    const finished = new Map<string, number>();
    const best = (): Interest[] =>
      Array.from(finished, ([query, score]) => ({ query, score }))
        .sort((a, b) => b.score - a.score)
        .slice(0, count);

    // Most beams end in more than one known title, and a pretrained model is slow.
    const width = settings.base && this.model.trie ? Math.ceil(count / 2) : count;
    while (beams.length > 0) {
      const grown = await this.grow(cache, beams, count);
      for (const { written, score } of grown.filter(({ isEnded }) => isEnded)) {
        const query = written.length > 0 && this.coder.decode(written);
        if (query && score > (finished.get(query) ?? -Infinity)) finished.set(query, score);
      }
      // A score only falls, so a beam below the last query that is kept can add nothing.
      const floor = best()[count - 1]?.score ?? -Infinity;
      beams = grown.filter(({ isEnded, score }) => !isEnded && score > floor).slice(0, width);
    }
    return best();
  }

  release(): Promise<void> {
    return this.session.release();
  }

  private latestOf(titles: (string | null | undefined)[]): number[][] {
    const coded: number[][] = [];
    for (
      let at = titles.length - 1;
      at >= 0 && coded.length < this.model.settings.historyLength;
      at--
    ) {
      const tokens = this.coder.encode(titles[at]);
      if (tokens.length > 0) coded.unshift(tokens);
    }
    return coded;
  }

  /** Reads the beams' unread tokens, and gives the best ways to go on. */
  private async grow(cache: KeyValueCache, beams: Beam[], count: number): Promise<Beam[]> {
    const firstSlot = cache.size;
    const { tokens, places, choices, outputs } = await this.run(cache, beams, count);
    cache.add(tokens, outputs);
    const [scores, size] = [
      floatsOf(outputs.best),
      choices?.length ?? tokenCount(this.model.settings),
    ];
    return [...intsOf(outputs.picks)].flatMap((pick, at) => {
      const [parent, token] = [Math.floor(pick / size), choices?.[pick % size] ?? pick % size];
      if (scores[at] < MASKED / 2 || this.repeats(beams[parent].written, token)) return [];
      return {
        ...this.extended(beams[parent], token),
        score: scores[at],
        after: firstSlot + places[parent],
      };
    });
  }

  private async run(
    cache: KeyValueCache,
    beams: Beam[],
    count: number,
  ): Promise<{
    tokens: Token[];
    places: number[];
    choices?: Int32Array;
    outputs: Record<string, Tensor>;
  }> {
    const { settings, trie } = this.model;
    const tokens: Token[] = [];
    const places = beams.map(
      ({ unread, after }) => tokens.push(...chained(unread, after, cache.size + tokens.length)) - 1,
    );
    const choices =
      trie &&
      choicesAt(
        trie,
        beams.map(({ node }) => node),
      );
    const ways = beams.length * (choices?.tokens.length ?? tokenCount(settings));
    const outputs = await this.session.run({
      ...cache.feedsFor(tokens),
      ...choices?.feeds,
      places: vectorOf(Int32Array.from(places)),
      scores: { data: Float32Array.from(beams, ({ score }) => score), shape: [beams.length, 1] },
      // Spare ones, for those that end a beam.
      count: vectorOf(BigInt64Array.of(BigInt(Math.min(count + beams.length, ways)))),
    });
    return { tokens, places, choices: choices?.tokens, outputs };
  }

  /** It also takes the tokens that the known titles leave no choice about, which need no run. */
  private extended(beam: Beam, first: number): Omit<Beam, "score" | "after"> {
    const { settings, trie } = this.model;
    const { position, title } = beam.unread[beam.unread.length - 1];
    const [written, unread]: [number[], PromptToken[]] = [[...beam.written], []];
    for (let token = first, { node } = beam; ; token = trie.tokens[trie.offsets[node]]) {
      if (token === this.coder.separator) return { written, unread, node, isEnded: true };
      written.push(token);
      unread.push({ token, title, position: position + unread.length + 1 });
      node = trie ? childOf(trie, node, token) : root;
      const isEnded = written.length >= settings.titleLength;
      if (isEnded || !trie || hasChoice(trie, node)) return { written, unread, node, isEnded };
    }
  }

  /** Left to itself, a pretrained model goes in circles, so it may write no two words in a row twice. */
  private repeats(written: number[], token: number): boolean {
    if (this.model.trie || !this.model.settings.base) return false;
    const words = wordsOf(this.coder.decode([...written, token]));
    const pairs = words.slice(1).map((word, at) => `${words[at]} ${word}`);
    return new Set(pairs).size < pairs.length;
  }
}

function startWith(unread: PromptToken[], after: number): Beam {
  return { written: [], score: 0, node: root, isEnded: false, unread, after };
}

/** Each follows the one before, and the first follows the slot `after`. */
function chained(tokens: PromptToken[], after: number, firstSlot: number): Token[] {
  return tokens.map((token, at) => ({ ...token, after: at === 0 ? after : firstSlot + at - 1 }));
}
