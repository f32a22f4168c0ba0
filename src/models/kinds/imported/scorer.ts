// An imported model's compiled graphs, and the prompt that each is fed.

import type { NextCode } from "../../../engine/beam-search.js";
import { Decoder } from "../../../engine/decoder.js";
import { exhaustiveGraph, scoreExhaustively } from "../../../engine/exhaustive.js";
import { generalShape, layoutOf, usualShape } from "../../../engine/layouts.js";
import type { CodeTable } from "../../../engine/sort.js";
import type { Trie } from "../../../engine/trie.js";
import { Graph, type Tensor } from "../../../tensor/graph.js";
import { compile } from "../../../tensor/session.js";
import type { CodeScorer, Searched } from "../../code-search.js";
import type { Asking } from "../../serving.js";
import { importedNextCode, promptFeeds } from "./decoding.js";
import type { ImportedModel } from "./model.js";
import { readParts } from "./parts.js";

type Prompt = Record<string, Tensor>;

// Each prefix has a copy of the cache, so this bounds a run's memory.
const itemsPerRun = 128;

export async function compileScorer(
  model: ImportedModel,
  table: CodeTable,
  whole: Trie,
): Promise<CodeScorer<Prompt>> {
  const { settings, tokens, depth, codebookSize } = model;
  const parts = readParts(model.files, settings.decoderStartToken !== undefined);
  const nextCodeIn = (graph: Graph): NextCode => importedNextCode(graph, parts, model);
  // Each graph holds a copy of the weights, so none is made that would save little.
  const isPlain = String(layoutOf(whole)) === String(generalShape(depth).layout);
  const decoder = await Decoder.compile(
    (graph) => ({ nextCode: nextCodeIn(graph) }),
    depth,
    isPlain ? [] : [usualShape(whole)],
  );
  const scoring = new Graph();
  const exhaustive = await compile(exhaustiveGraph(scoring, table, nextCodeIn(scoring)));

  function promptOf({ history }: Asking): Prompt {
    const prompt = [...settings.prefix];
    history.slice(-settings.historyLength).forEach((item, at) => {
      if (at > 0) prompt.push(...settings.separator);
      for (let level = 0; level < depth; level++) {
        prompt.push(tokens[level * codebookSize + table.codes[item * depth + level]]);
      }
    });
    return promptFeeds([...prompt, ...settings.suffix]);
  }

  return {
    // One request at a time: its beams already make a batch, and no prompt needs padding.
    beamsPerRun: 1,
    // A set no larger than the beam gives the model the same rows either way.
    mostScoredAll: ({ beamWidth }) => beamWidth,
    encode: async (histories) => histories.map(promptOf),
    async search([asking], search): Promise<Searched<Prompt>> {
      const prompt = promptOf(asking);
      return { found: (await decoder.search(prompt, search)).found, states: [prompt] };
    },
    async score(prompt, items, levelWeights, take): Promise<void> {
      if (items.length === 0) return;
      const request = { modelFeeds: prompt, levelWeights };
      await scoreExhaustively(exhaustive, request, items, table, take, itemsPerRun);
    },
    async release(): Promise<void> {
      await exhaustive.release();
      await decoder.release();
    },
  };
}
