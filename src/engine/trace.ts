// Walks a beam search again, step by step, to show what it kept and what the constraint cut. The
// graph cannot tell that: its trie has no forbidden branch to report.

import { groupBy } from "../group-by.js";
import type { CodeTable } from "./sort.js";

export interface Branch {
  codes: number[];
  score: number;
  itemCount: number;
  eligibleCount: number;
  example: number;
}

export interface TraceLevel {
  keptCount: number;
  cutCount: number;
  branches: Branch[];
}

export interface TraceTask {
  /** The whole catalog, including the items that are not eligible. */
  items: Int32Array;
  isEligible(item: number): boolean;
  beamWidth: number;
  /** The most branches to list on a level. */
  most: number;
  /** By item, the score of its codes up to this level. */
  scorePrefixes(items: Int32Array, level: number): Promise<Map<number, number>>;
}

export async function traceSearch(
  { codes, depth }: CodeTable,
  task: TraceTask,
): Promise<TraceLevel[]> {
  const levels: TraceLevel[] = [];
  let beams: { items: Iterable<number>; prefix: number[]; isListed: boolean }[] = [
    { items: task.items, prefix: [], isListed: true },
  ];
  for (let level = 0; level < depth; level++) {
    const children = beams.flatMap(({ items, prefix, isListed }) => {
      const byCode = groupBy(items, (item) => codes[item * depth + level]);
      return Array.from(byCode, ([code, own]) => {
        const eligible = own.filter(task.isEligible);
        const counts = { itemCount: own.length, eligibleCount: eligible.length };
        const example = eligible[0] ?? own[0];
        const branch = { ...counts, codes: [...prefix, code], score: 0, example };
        return { branch, items: own, isParentListed: isListed };
      });
    });
    const examples = Int32Array.from(children, ({ branch }) => branch.example);
    const scores = await task.scorePrefixes(examples, level);
    for (const { branch } of children) branch.score = scores.get(branch.example) as number;
    children.sort((a, b) => b.branch.score - a.branch.score);

    const kept = children.filter(({ branch }) => branch.eligibleCount > 0).slice(0, task.beamWidth);
    const reached =
      kept.length < task.beamWidth
        ? children
        : children.slice(0, children.indexOf(kept[kept.length - 1]) + 1);
    const listed = listedOf(
      reached.filter(({ isParentListed }) => isParentListed).map(({ branch }) => branch),
      task.most,
    );
    levels.push({
      keptCount: kept.length,
      cutCount: reached.length - kept.length,
      branches: listed,
    });
    beams = kept.map(({ branch, items }) => ({
      items,
      prefix: branch.codes,
      isListed: listed.includes(branch),
    }));
  }
  return levels;
}

/** Reserves half of the list for kept branches and a quarter for cut ones, so that both show. */
function listedOf(best: Branch[], most: number): Branch[] {
  const kept = best.filter(({ eligibleCount }) => eligibleCount > 0).slice(0, Math.ceil(most / 2));
  const cut = best
    .filter(({ eligibleCount }) => eligibleCount === 0)
    .slice(0, Math.floor(most / 4));
  const chosen = new Set([...new Set([...kept, ...cut, ...best])].slice(0, most));
  return best.filter((branch) => chosen.has(branch));
}
