// The figures of lists, with their 95% confidence intervals.

import { countByFrequency } from "../../group-by.js";
import type { Case, Histories } from "../../models/histories.js";
import { gainOf, pastOf } from "../validation.js";
import { filterIn, type List, listLength, partOf, type Scope, seenIn, wantedIn } from "./lists.js";

export const cutoffs = [1, 5, 10, 20];
/** The catalog's coverage is that of each list's first items. */
const shownLength = 10;

export interface Estimate {
  mean: number;
  /** Half the interval's width. It counts the chance in which users were asked, not that in seeds. */
  margin: number;
}

export interface Metrics {
  recall: Record<number, Estimate>;
  ndcg: Record<number, Estimate>;
  /** For each seed, both at 10. */
  runs: { recall: number; ndcg: number }[];
  /** The share of the lists' places that hold an item. */
  fill: number;
  /** The share of entries that name no item, or a forbidden, seen or repeated one. */
  invalid: number;
  /** The share of the eligible items that some list shows. */
  coverage: number;
  /** Of the hits among the first ten, the share that each source was the first to find. */
  hitShares: Record<string, number>;
  /** The mean Jaccard distance between the labels of two items of a list. */
  diversity: Record<number, Estimate>;
  /** The share of the labels in a user's history that their list has. */
  historyCoverage: Record<number, Estimate>;
}

type Figure = "recall" | "ndcg" | "diversity" | "historyCoverage";

/** Takes the lists of all the scope's cases, once for each seed. */
export class Tally {
  private readonly runs: Record<Figure, number>[][][] = []; // [run][cutoff][case]
  private readonly sums = { fill: 0, invalid: 0, coverage: 0 };
  /** The source of each wanted item that a list had among its first ten. */
  private readonly hits: string[] = [];

  constructor(
    private readonly histories: Histories,
    private readonly scope: Scope,
    private readonly labels: Set<string>[], // [row]
  ) {}

  add(lists: List[]): void {
    const { histories, scope, sums } = this;
    const { cases, isEligible } = scope;
    this.runs.push(
      cutoffs.map((k) =>
        lists.map(({ rows }, at) => this.figuresOf(rows.slice(0, k), k, cases[at])),
      ),
    );
    const eligibleCount = isEligible.reduce((sum, one) => sum + one, 0);
    sums.coverage +=
      new Set(lists.flatMap(({ rows }) => rows.slice(0, shownLength))).size / eligibleCount;
    const partSizes: number[] = [];
    for (const [row, one] of isEligible.entries()) {
      const part = scope.parts?.[row] ?? 0;
      partSizes[part] = (partSizes[part] ?? 0) + one;
    }
    lists.forEach(({ rows, sources = [], unnamedShare }, at) => {
      const [seen, passes] = [seenIn(histories, cases[at]), filterIn(histories, scope, cases[at])];
      const valid = new Set(rows.filter((row) => passes(row) && !seen.has(row)));
      const left = partSizes[partOf(histories, scope, cases[at])] - [...seen].filter(passes).length;
      const wanted = wantedIn(histories, cases[at]);
      for (const [place, source] of sources.slice(0, shownLength).entries())
        if (wanted.includes(rows[place])) this.hits.push(source);
      sums.fill += rows.length / Math.min(listLength, left) / lists.length;
      sums.invalid +=
        (unnamedShare ?? (rows.length - valid.size) / (rows.length || 1)) / lists.length;
    });
  }

  metrics(): Metrics {
    const { runs, sums, scope } = this;
    const valuesOf = (figure: Figure, k: number): number[][] =>
      runs.map((run) => run[cutoffs.indexOf(k)].map((figures) => figures[figure]));
    const atCutoffs = (figure: Figure): Record<number, Estimate> =>
      Object.fromEntries(cutoffs.map((k) => [k, estimateOf(valuesOf(figure, k), scope.cases)]));
    const [recalls, ndcgs] = [valuesOf("recall", 10).map(meanOf), valuesOf("ndcg", 10).map(meanOf)];
    return {
      recall: atCutoffs("recall"),
      ndcg: atCutoffs("ndcg"),
      runs: recalls.map((recall, run) => ({ recall, ndcg: ndcgs[run] })),
      fill: sums.fill / runs.length,
      invalid: sums.invalid / runs.length,
      coverage: sums.coverage / runs.length,
      hitShares: Object.fromEntries(
        countByFrequency(this.hits).map(([source, count]) => [source, count / this.hits.length]),
      ),
      diversity: atCutoffs("diversity"),
      historyCoverage: atCutoffs("historyCoverage"),
    };
  }

  private figuresOf(rows: number[], cutoff: number, one: Case): Record<Figure, number> {
    const { histories, labels, scope } = this;
    const targets = new Set(wantedIn(histories, one).filter(filterIn(histories, scope, one)));
    const hits = [...targets].map((row) => rows.indexOf(row)).filter((position) => position >= 0);
    const labelsIn = (some: Iterable<number>): Set<string> =>
      new Set([...some].flatMap((row) => [...labels[row]]));
    const past = labelsIn(pastOf(histories, one));
    const shown = labelsIn(rows);
    return {
      recall: hits.length / targets.size,
      ndcg: gainOf(hits) / gainOf([...Array(Math.min(cutoff, targets.size)).keys()]),
      diversity: diversityOf(rows.map((row) => labels[row])),
      historyCoverage: [...past].filter((label) => shown.has(label)).length / (past.size || 1),
    };
  }
}

/** One user's cases are not independent, so their errors are summed before they are squared. */
export function estimateOf(runs: number[][], cases: Pick<Case, "start">[]): Estimate {
  const values = cases.map((_, at) => meanOf(runs.map((run) => run[at])));
  const mean = meanOf(values);
  const errors = new Map<number, number>();
  for (const [at, { start }] of cases.entries())
    errors.set(start, (errors.get(start) ?? 0) + values[at] - mean);
  const squares = [...errors.values()].reduce((sum, error) => sum + error * error, 0);
  const variance = (squares * errors.size) / Math.max(1, errors.size - 1);
  return { mean, margin: (1.96 * Math.sqrt(variance)) / cases.length };
}

function meanOf(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / (values.length || 1);
}

function diversityOf(labels: Set<string>[]): number {
  return meanOf(labels.flatMap((a, at) => labels.slice(0, at).map((b) => jaccardDistance(a, b))));
}

/** Two items with no labels count as alike. */
function jaccardDistance(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const label of a) if (b.has(label)) shared++;
  return a.size + b.size === 0 ? 0 : 1 - shared / (a.size + b.size - shared);
}
