import { expect, test } from "vitest";
import { coOccurrenceVectors } from "../../src/semantic-ids/co-occurrence.js";
import { separateCollisions } from "../../src/semantic-ids/collisions.js";
import { fitCodebooks, quantize } from "../../src/semantic-ids/residual-k-means.js";
import { truncatedSvd } from "../../src/semantic-ids/svd.js";
import { Graph } from "../../src/tensor/graph.js";
import type { Matrix } from "../../src/tensor/matrix.js";
import { Random } from "../../src/tensor/random.js";
import { withSession } from "../../src/tensor/session.js";
import { buildSparse } from "../../src/tensor/sparse.js";

const fitting = () => ({ random: new Random(1), threads: 1, onProgress() {} });
const rowOf = ({ data, shape: [, width] }: Matrix, row: number) => [
  ...data.subarray(row * width, (row + 1) * width),
];
const dot = (a: number[], b: number[]) => a.reduce((sum, x, at) => sum + x * b[at], 0);
const cosine = (a: number[], b: number[]) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));

/** An orthonormal basis times its transpose projects on its span, whatever its rotation. */
function expectProjection(basis: Matrix, expected: (a: number, b: number) => number) {
  for (let a = 0; a < basis.shape[0]; a++) {
    for (let b = 0; b < basis.shape[0]; b++) {
      expect(dot(rowOf(basis, a), rowOf(basis, b))).toBeCloseTo(expected(a, b), 1.5);
    }
  }
}

test("the SVD finds the strongest directions", async () => {
  // Direction d is columns 2d and 2d + 1 in equal parts.
  const strengths = [1, 9, 0.5, 4, 1, 20];
  const matrix = buildSparse(6, 12, (visit) => {
    for (let column = 0; column < 12; column++) visit(column >> 1, column, strengths[column >> 1]);
  });
  const basis = await truncatedSvd(matrix, 3, fitting());
  expectProjection(basis, (a, b) => (a >> 1 === b >> 1 && strengths[a >> 1] > 1 ? 0.5 : 0));
});

test("the SVD of equal rows has one direction, however many are asked for", async () => {
  const matrix = buildSparse(500, 4, (visit) => {
    for (let at = 0; at < 2_000; at++) visit(at >> 2, at % 4, 1);
  });
  expectProjection(await truncatedSvd(matrix, 256, fitting()), () => 0.25);
});

test("items are near those they occur with, and one with no events is zero", async () => {
  const random = new Random(2);
  // Each sequence stays inside one of four groups of five items.
  const items = new Int32Array(800).map((_, at) => 5 * ((at >> 2) % 4) + random.below(5));
  const offsets = new Int32Array(201).map((_, at) => 4 * at);
  const vectors = await coOccurrenceVectors({ offsets, items }, 21, 4, fitting());
  for (let item = 1; item < 20; item++) {
    expect(cosine(rowOf(vectors, 0), rowOf(vectors, item))).toBeCloseTo(item < 5 ? 1 : 0, 1);
  }
  expect(rowOf(vectors, 20)).toEqual([0, 0, 0, 0]);
});

async function codesOf(points: Matrix, levels: number, size: number) {
  const graph = new Graph();
  const constant = ({ data, shape }: Matrix) => graph.constant(data, shape);
  const codebooks = await fitCodebooks(points, Array(levels).fill(size), fitting());
  const codes = quantize(constant(points), codebooks.map(constant));
  const { data } = (await withSession({ codes }, {}, (session) => session.run({}))).codes;
  return Array.from({ length: levels }, (_, level) =>
    Array.from(data, Number).filter((_, at) => at % levels === level),
  );
}

test("residual k-means finds coarse structure first, then fine", async () => {
  const noise = new Random(3).noise(400, 0.01);
  const data = noise.map(
    (x, at) => x + [100, 10, 1].reduce((sum, size, bit) => sum + size * ((at >> bit) & 1), 0),
  );
  const levels = await codesOf({ data, shape: [400, 1] }, 3, 2);
  for (const [bit, codes] of levels.entries()) {
    expect(codes.map((code) => code ^ codes[0])).toEqual(codes.map((_, at) => (at >> bit) & 1));
  }
});

test("fewer points than codes each get their own, and equal points share one", async () => {
  const [codes] = await codesOf({ data: Float32Array.of(1, 5, 9, 5), shape: [4, 1] }, 2, 8);
  expect(new Set(codes).size).toBe(3);
  expect(codes[1]).toBe(codes[3]);
});

test("colliding items take free last codes in order, and share only when none is left", () => {
  const codes = Int32Array.from(["02", "02", "00", "02", "12", "12"].join(""), Number);
  separateCollisions(codes, 2, 3, [1, 0, 2, 3, 4]);
  expect(codes.join("").match(/../g)).toEqual(["01", "02", "00", "02", "12", "12"]);
});
