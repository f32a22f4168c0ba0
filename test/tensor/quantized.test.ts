import fc from "fast-check";
import { expect, test } from "vitest";
import { readModelFile, writeModelFile } from "../../src/models/model-file.js";
import { takeRows } from "../../src/tensor/matrix.js";
import { quantizeMatrix, takeQuantized } from "../../src/tensor/quantized.js";
import { Random } from "../../src/tensor/random.js";
import { floatsIn } from "../support/vectors.js";

const [count, width] = [5000, 7];
const data = new Random(1).noise(count * width, 3).fill(0, 0, width);
const table = await quantizeMatrix({ data, shape: [count, width] });

test("a number is off by at most half a step of its row, and zeros stay zeros", () => {
  const floats = floatsIn(table);
  const errors = data.map((number, at) => {
    const row = data.subarray(at - (at % width), at - (at % width) + width);
    return Math.abs(floats[at] - number) - Math.max(...row.map(Math.abs)) / 253;
  });
  expect(Math.max(...errors)).toBeLessThanOrEqual(0);
});

test("taking rows agrees with taking them from the floats", () => {
  const floats = { data: floatsIn(table), shape: [count, width] };
  const agrees = fc.property(fc.int32Array({ min: -1, max: 4, maxLength: 12 }), (rows) => {
    expect(floatsIn(takeQuantized(table, rows))).toEqual(takeRows(floats, rows).data);
  });
  fc.assert(agrees, { seed: 7, numRuns: 300 });
});

test("a model file's tables are read in place, and its other arrays are not shared", () => {
  const bytes = writeModelFile({ kind: "any", itemNumbers: Int32Array.of(3), model: { table } });
  const { model, itemNumbers } = readModelFile(bytes);
  expect(model.table).toEqual(table);
  expect(model.table.values.buffer).toBe(table.values.buffer);
  expect(model.table.scales.buffer).toBe(table.scales.buffer);
  expect(readModelFile([new Uint8Array(Buffer.concat(bytes))]).model.table).toEqual(table);
  expect(itemNumbers.buffer).toBeInstanceOf(ArrayBuffer);
});
