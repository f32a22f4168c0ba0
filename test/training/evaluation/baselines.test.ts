import { expect, test } from "vitest";
import { Random } from "../../../src/tensor/random.js";
import { fitEase } from "../../../src/training/evaluation/baselines/ease.js";
import { historiesOf } from "../../support/histories.js";

const range = (length) => [...Array(length).keys()];

/** Plain Gauss-Jordan elimination, in doubles. */
function inverseOf(matrix) {
  const rows = matrix.map((row, at) =>
    Float64Array.from([...row, ...row.map((_, other) => Number(other === at))]),
  );
  for (const [at, pivot] of rows.entries()) {
    pivot.set(pivot.map((cell) => cell / pivot[at]));
    for (const row of rows) {
      const factor = row === pivot ? 0 : row[at];
      for (let cell = 0; cell < row.length; cell++) row[cell] -= factor * pivot[cell];
    }
  }
  return rows.map((row) => row.subarray(matrix.length));
}

test("EASE ranks as its closed form does, in a catalog of several blocks", async () => {
  const [random, rows] = [new Random(1), range(300)];
  const lists = range(3000).map(() => [...random.sample(1 + random.below(300), 12)]);
  const gram = rows.map((a) => rows.map((b) => (a === b ? 100 : 0)));
  for (const list of lists) for (const a of list) for (const b of list) gram[a][b]++;
  const precision = inverseOf(gram);
  const history = [3, 120, 290];
  const scoreOf = (row) =>
    history.reduce((sum, past) => sum - precision[past][row] / precision[row][row], 0);
  const isAllowed = (row) => !history.includes(row);
  const ease = await fitEase(historiesOf(lists), Int32Array.from(rows));
  expect(await ease.best(Int32Array.from(history), 20, isAllowed)).toEqual(
    rows
      .filter(isAllowed)
      .sort((a, b) => scoreOf(b) - scoreOf(a))
      .slice(0, 20),
  );
  await ease.release();
});
