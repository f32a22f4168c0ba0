// Dense matrices outside a graph. Rows are only copied here; arithmetic belongs in a graph.

import type { Tensor } from "./graph.js";
import { floatsOf } from "./session.js";

/** Of shape [row, column]. */
export type Matrix = Tensor<Float32Array>;

export function zeroMatrix(rows: number, columns: number): Matrix {
  return { data: new Float32Array(rows * columns), shape: [rows, columns] };
}

export function matrixOf(tensor: Tensor): Matrix {
  return { data: floatsOf(tensor), shape: tensor.shape };
}

/** The rows from `start` up to `end` or the last, sharing their memory. */
export function rowRange(
  { data, shape: [rows, columns] }: Matrix,
  start: number,
  end: number,
): Matrix {
  const stop = Math.min(end, rows);
  return { data: data.subarray(start * columns, stop * columns), shape: [stop - start, columns] };
}

/** A negative row gives zeros. */
export function takeRows({ data, shape: [, columns] }: Matrix, rows: Int32Array): Matrix {
  const taken = zeroMatrix(rows.length, columns);
  rows.forEach((row, index) => {
    if (row >= 0)
      taken.data.set(data.subarray(row * columns, (row + 1) * columns), index * columns);
  });
  return taken;
}

export function takeColumns({ data, shape }: Matrix, first: number, count: number): Matrix {
  const [rows, columns] = shape;
  const part = zeroMatrix(rows, count);
  for (let row = 0; row < rows; row++) {
    part.data.set(data.subarray(row * columns + first, row * columns + first + count), row * count);
  }
  return part;
}

export function putRows(
  { data, shape: [, columns] }: Matrix,
  rows: Int32Array,
  from: Matrix,
): void {
  rows.forEach((row, index) => {
    data.set(from.data.subarray(index * columns, (index + 1) * columns), row * columns);
  });
}

/** 0, 1, 2 and so on. */
export function indicesBelow(end: number): Int32Array {
  return new Int32Array(end).map((_, index) => index);
}

export function identityMatrix(size: number): Matrix {
  const identity = zeroMatrix(size, size);
  for (let row = 0; row < size; row++) identity.data[row * (size + 1)] = 1;
  return identity;
}

/**
 * Adds a row of zeros to a matrix that has only one. The runtime multiplies a single row by another
 * routine, which rounds differently, and a score must not depend on what shares its batch.
 */
export function atLeastTwoRows(matrix: Matrix): Matrix {
  if (matrix.shape[0] !== 1) return matrix;
  const padded = zeroMatrix(2, matrix.shape[1]);
  padded.data.set(matrix.data);
  return padded;
}
