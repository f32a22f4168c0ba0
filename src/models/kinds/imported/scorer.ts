// An imported model's compiled graphs, and the prompt that each is fed.

import { plainLayout } from "../../../engine/beam-search.js";
import { Decoder, type Found } from "../../../engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../../engine/exhaustive.js";
import type { BeamSearch } from "../../../engine/search-feeds.js";
import type { CodeTable } from "../../../engine/sort.js";
import { Graph, type Tensor } from "../../../tensor/graph.js";
import { compile, type Session } from "../../../tensor/session.js";
import type { CodeScorer, SearchSettings, Take } from "../../code-search.js";
import { importedNextCode, promptFeeds } from "./decoding.js";
import type { ImportedModel } from "./model.js";
import { type Parts, readParts } from "./parts.js";

type Prompt = Record<string, Tensor>;

// Each prefix has a copy of the cache, so this bounds a run's memory.
const itemsPerRun = 128;

// Another program's graph may use operators that a GPU lacks.
const onCpu = { device: "cpu" } as const;

export class ImportedScorer implements CodeScorer<Prompt> {
  /** One request at a time: its beams already make a batch, and no prompt needs padding. */
  readonly beamsPerRun = 1;
  /** Compiled on first use, since each graph holds a copy of the weights. */
  private exhaustive?: Promise<Session>;

  private constructor(
    private readonly model: ImportedModel,
    private readonly table: CodeTable,
    private readonly decoder: Decoder,
    private readonly parts: Parts,
  ) {}

  static async compile(model: ImportedModel, table: CodeTable): Promise<ImportedScorer> {
    const parts = readParts(model.files, model.settings.decoderStartToken !== undefined);
    const decoder = new Decoder(
      (graph) => ({ nextCode: importedNextCode(graph, parts, model) }),
      onCpu,
    );
    await decoder.prepare([plainLayout(model.depth)]);
    return new ImportedScorer(model, table, decoder, parts);
  }

  /** A set no larger than the beam gives the model the same rows either way. */
  mostScoredAll({ beamWidth }: SearchSettings): number {
    return beamWidth;
  }

  async encode(histories: number[][]): Promise<Prompt[]> {
    return histories.map((history) => this.promptOf(history));
  }

  async search(
    [history]: number[][],
    search: BeamSearch,
  ): Promise<{ found: Found[]; states: Prompt[] }> {
    const prompt = this.promptOf(history);
    return { found: (await this.decoder.search(prompt, search)).found, states: [prompt] };
  }

  async score(
    prompt: Prompt,
    items: Int32Array,
    levelWeights: readonly number[],
    take: Take,
  ): Promise<void> {
    if (items.length === 0) return;
    const request = { modelFeeds: prompt, levelWeights };
    this.exhaustive ??= this.compileExhaustive();
    await scoreExhaustively(await this.exhaustive, request, items, this.table, take, itemsPerRun);
  }

  async release(): Promise<void> {
    await (await this.exhaustive)?.release();
    await this.decoder.release();
  }

  private compileExhaustive(): Promise<Session> {
    const graph = new Graph();
    const nextCode = importedNextCode(graph, this.parts, this.model);
    return compile(exhaustiveGraph(graph, this.table, nextCode), onCpu);
  }

  private promptOf(history: number[]): Prompt {
    const { settings, tokens, depth, codebookSize } = this.model;
    const prompt = [...settings.prefix];
    history.slice(-settings.historyLength).forEach((item, at) => {
      if (at > 0) prompt.push(...settings.separator);
      for (let level = 0; level < depth; level++) {
        prompt.push(tokens[level * codebookSize + this.table.codes[item * depth + level]]);
      }
    });
    return promptFeeds([...prompt, ...settings.suffix]);
  }
}
