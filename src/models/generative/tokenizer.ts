// Gives items their semantic IDs, from their content and the company that they keep.

import type { Fitting } from "../../semantic-ids/fitting.js";
import { fitCodebooks, quantize } from "../../semantic-ids/residual-k-means.js";
import { Graph } from "../../tensor/graph.js";
import { unitLength } from "../../tensor/layers.js";
import { type Matrix, matrixOf, rowRange, takeRows } from "../../tensor/matrix.js";
import { concat, mul, slice } from "../../tensor/ops.js";
import { intsOf, withSession } from "../../tensor/session.js";
import type { ResolvedSettings } from "./settings.js";

const SAMPLE_SIZE = 32_768;
const ITEMS_PER_RUN = 4_096;

export interface Tokenized {
  codes: Int32Array; // [row, level]
  /** For each level, the content part of its centers: all that an item with no events can match. */
  codebooks: Matrix[];
}

export async function tokenize(
  content: Matrix, // [row, content]
  company: Matrix, // [row, co-occurrence]
  { levels, codebookSize, coOccurrenceWeight }: ResolvedSettings,
  fitting: Fitting,
): Promise<Tokenized> {
  const [itemCount, contentWidth] = content.shape;
  const { random, threads } = fitting;
  const graph = new Graph();
  const [contentPart, companyPart] = Object.entries({ content, company }).map(([name, { shape }]) =>
    unitLength(graph.input(name, "float32", ["item", shape[1]])),
  );
  const joined = concat([contentPart, mul(companyPart, coOccurrenceWeight)], 1);

  const rows = random.sample(itemCount, SAMPLE_SIZE);
  const sample = await withSession({ joined }, { threads }, (session) =>
    session.run({ content: takeRows(content, rows), company: takeRows(company, rows) }),
  );
  const fitted = await fitCodebooks(matrixOf(sample.joined), levels, codebookSize, fitting);
  const centers = fitted.map(({ data, shape }) => graph.constant(data, shape));

  const codes = new Int32Array(itemCount * levels);
  await withSession({ codes: quantize(joined, centers) }, { threads }, async (session) => {
    for (let start = 0; start < itemCount; start += ITEMS_PER_RUN) {
      const block = await session.run({
        content: rowRange(content, start, start + ITEMS_PER_RUN),
        company: rowRange(company, start, start + ITEMS_PER_RUN),
      });
      codes.set(intsOf(block.codes), start * levels);
    }
  });

  const parts = centers.map((codebook, level) => [level, slice(codebook, 1, 0, contentWidth)]);
  const cut = await withSession(Object.fromEntries(parts), {}, (session) => session.run({}));
  return { codes, codebooks: Object.values(cut).map(matrixOf) };
}
