// Writes the most likely next titles of a history, by beam search. They serve as search queries.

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
import { childOf, priorsOf, root } from "./title-trie.js";
import { type TitleCoder, titleCoder } from "./vocabulary.js";

interface Beam {
  written: number[];
  score: number;
  node: number;
  /** Its last token, which the next run reads. */
  last: Token;
}

export class QueryWriter {
  private readonly coder: TitleCoder;

  private constructor(
    private readonly model: LanguageModel,
    private readonly session: Session,
  ) {
    this.coder = titleCoder(model.vocabulary, model.settings.titleLength);
  }

  static async compile(model: LanguageModel, options?: SessionOptions): Promise<QueryWriter> {
    const { logProbs, added } = cachedRunGraph(model);
    const { graph } = logProbs;
    const totals = reshape(add(logProbs, graph.input("scores", "float32", ["place", 1])), [-1]);
    const { values, indices } = topK(totals, graph.input("count", "int64", [1]), "best");
    const session = await compile({ ...added, best: values, picks: indices }, options);
    return new QueryWriter(model, session);
  }

  /** At most `count` distinct queries, the most likely first. `titles` are oldest first. */
  async write(titles: (string | null | undefined)[], count: number): Promise<Interest[]> {
    const { coder, model } = this;
    const { titleLength } = model.settings;
    let unread = this.promptOf(titles);
    const cache = new KeyValueCache(model.settings, unread.length + count * titleLength);
    let beams: Beam[] = [{ written: [], score: 0, node: root, last: unread[unread.length - 1] }];
    const finished = new Map<string, number>();
    const best = (): Interest[] =>
      Array.from(finished, ([query, score]) => ({ query, score }))
        .sort((a, b) => b.score - a.score)
        .slice(0, count);

    while (beams.length > 0) {
      const grown = await this.grow(cache, unread, beams, count);
      const open: Beam[] = [];
      for (const beam of grown) {
        const isEnded = beam.last.token === coder.separator;
        if (!isEnded && beam.written.length < titleLength) open.push(beam);
        else if (beam.written.length > 0) {
          const query = coder.decode(beam.written);
          if (query && beam.score > (finished.get(query) ?? -Infinity))
            finished.set(query, beam.score);
        }
      }
      // A score only falls, so a beam below the last query that is kept can add nothing.
      const floor = best()[count - 1]?.score ?? -Infinity;
      beams = open.filter(({ score }) => score > floor).slice(0, count);
      unread = beams.map(({ last }) => last);
    }
    return best();
  }

  release(): Promise<void> {
    return this.session.release();
  }

  /** It ends with the separator that starts the next title. */
  private promptOf(titles: (string | null | undefined)[]): Token[] {
    const { base, historyLength } = this.model.settings;
    const coded: number[][] = [[]];
    for (let at = titles.length - 1; at >= 0 && coded.length <= historyLength; at--) {
      const tokens = this.coder.encode(titles[at]);
      if (tokens.length > 0) coded.unshift(tokens);
    }
    return coded
      .flatMap((tokens, title) =>
        [this.coder.separator, ...tokens].map((token, position) => ({ token, position, title })),
      )
      .map((one, at) => ({
        ...one,
        position: base ? at : one.position,
        after: at === 0 ? -1 : at,
      }));
  }

  /** Reads `unread`, which ends with each beam's last token, and gives the best ways to go on. */
  private async grow(
    cache: KeyValueCache,
    unread: Token[],
    beams: Beam[],
    count: number,
  ): Promise<Beam[]> {
    const { settings, trie } = this.model;
    const size = tokenCount(settings);
    const first = unread.length - beams.length;
    const firstSlot = cache.size + first;
    const feeds: Record<string, Tensor> = {
      ...cache.feedsFor(unread),
      places: vectorOf(Int32Array.from(beams, (_, at) => first + at)),
      scores: { data: Float32Array.from(beams, ({ score }) => score), shape: [beams.length, 1] },
      // Each beam has one candidate that ends it, so this many leave at least `count` that go on.
      count: vectorOf(
        BigInt64Array.of(BigInt(Math.min(count + beams.length, beams.length * size))),
      ),
    };
    const nodes = beams.map(({ node }) => node);
    if (trie) feeds.priors = priorsOf(trie, nodes, size);
    const outputs = await this.session.run(feeds);
    cache.add(unread, outputs);
    const scores = floatsOf(outputs.best);
    return [...intsOf(outputs.picks)]
      .filter((_, at) => scores[at] > MASKED / 2)
      .map((pick, at) => {
        const [parent, token] = [Math.floor(pick / size), pick % size];
        const { written, node, last } = beams[parent];
        return {
          written: token === this.coder.separator ? written : [...written, token],
          score: scores[at],
          node: trie ? childOf(trie, node, token) : root,
          last: {
            token,
            position: last.position + 1,
            title: last.title,
            after: firstSlot + parent,
          },
        };
      });
  }
}
