// Measures DiffRec beside EASE on a split that a paper has published.
// Usage: npm run bench:split -- DATA_FOLDER SEEDS [NAME=VALUE...], with seeds as in 1,2,3. The folder
// holds events.csv, validation.csv and test.csv, each with user_id and item_id in the order of time.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { mean } from "es-toolkit/math";
import { groupBy } from "../src/group-by.js";
import { type Histories, noHistories } from "../src/models/histories.js";
import type { DiffRecModel } from "../src/models/kinds/diffrec/model.js";
import { Scorer } from "../src/models/kinds/diffrec/scorer.js";
import { indicesBelow } from "../src/tensor/matrix.js";
import { fitEase } from "../src/training/evaluation/baselines/ease.js";
import { trainKind } from "../src/training/kinds.js";

type Line = Record<"user_id" | "item_id", string>;
type Lister = (history: Int32Array, isAllowed: (row: number) => boolean) => Promise<number[]>;

const [folder, seeds, ...pairs] = process.argv.slice(2);
if (!seeds) throw new Error("Give the folder that holds the split, and the seeds.");
const cutoff = 20;
const rowOf = new Map<string, number>();
const [training, validation, test] = ["events", "validation", "test"].map((name) => {
  const lines: Line[] = parse(readFileSync(join(folder, `${name}.csv`)), { columns: true });
  for (const { item_id } of lines) if (!rowOf.has(item_id)) rowOf.set(item_id, rowOf.size);
  const byUser = groupBy(lines, (line) => line.user_id);
  return new Map(
    Array.from(byUser, ([user, own]) => [
      user,
      own.map(({ item_id }) => rowOf.get(item_id) as number),
    ]),
  );
});

function historiesOf(lists: number[][]): Histories {
  const items = Int32Array.from(lists.flat());
  const offsets = new Int32Array(lists.length + 1);
  for (const [user, { length }] of lists.entries()) offsets[user + 1] = offsets[user] + length;
  const [zeros, unknown] = [
    new Int32Array(items.length),
    new Float32Array(items.length).fill(Number.NaN),
  ];
  const [seconds, numbers] = [new Float64Array(items.length), Float64Array.from(items.keys())];
  return {
    ...noHistories,
    offsets,
    items,
    seconds,
    numbers,
    types: zeros,
    orders: zeros,
    ratings: unknown,
    prices: unknown,
    typeNames: ["view"],
  };
}

/** In the test, a list leaves out the validation's items. Papers differ on whether the history has them. */
async function recallsOf(list: Lister): Promise<number[]> {
  const recalls: number[][] = [[], [], []];
  for (const [user, known] of training) {
    const both = [...known, ...(validation.get(user) ?? [])];
    const questions = [
      { history: known, seen: known, wanted: validation.get(user) },
      { history: known, seen: both, wanted: test.get(user) },
      { history: both, seen: both, wanted: test.get(user) },
    ];
    for (const [at, { history, seen, wanted }] of questions.entries()) {
      if (!wanted) continue;
      const left = new Set(seen);
      const rows = await list(Int32Array.from(history), (row) => !left.has(row));
      recalls[at].push(rows.filter((row) => wanted.includes(row)).length / wanted.length);
    }
  }
  return recalls.map((all) => mean(all));
}

function print(name: string, runs: number[][]): void {
  const [early, late, informed] = runs[0].map((_, at) =>
    mean(runs.map((run) => run[at])).toFixed(4),
  );
  console.log(
    `${name}, Recall@${cutoff}: validation ${early}, test ${late}, test with the validation's events in the history ${informed}`,
  );
}

const histories = historiesOf([...training.values()]);
const contents = Array.from(rowOf, () => ({ title: null, description: null, attributes: {} }));
const settings = Object.fromEntries(pairs.map((pair) => pair.split("=")));
const runs: number[][] = [];
for (const seed of seeds.split(",")) {
  const quiet = { report(): void {}, checkCanceled(): void {} };
  const model = (await trainKind(
    "diffrec",
    { contents, histories },
    { ...settings, seed, ranker: false },
    quiet,
  )) as DiffRecModel;
  const scorer = await Scorer.compile(model, model.columns.rows);
  runs.push(
    await recallsOf(async (history, isAllowed) =>
      (await scorer.best([history], cutoff, () => isAllowed))[0].map(({ item }) => item),
    ),
  );
  await scorer.release();
  print(`Seed ${seed}, ${model.report?.curve.at(-1)?.epoch.toFixed(0)} passes`, runs.slice(-1));
}
print("DiffRec", runs);
for (const ridge of [100, 500, 2_000]) {
  const ease = await fitEase(histories, indicesBelow(rowOf.size), ridge);
  print(`EASE, ridge ${ridge}`, [
    await recallsOf((history, isAllowed) => ease.best(history, cutoff, isAllowed)),
  ]);
  await ease.release();
}
