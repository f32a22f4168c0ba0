// Works out result shapes, so that a mismatch fails on the line that wrote it and not in a run.

import { type Dim, sizeOf } from "./graph.js";

/** Counts a negative axis from the end. */
export function resolveAxis(axis: number, rank: number): number {
  if (axis < -rank || axis >= rank) throw new Error(`Rank ${rank} has no axis ${axis}.`);
  return axis < 0 ? axis + rank : axis;
}

/** NumPy's rule. Named sizes match by name. */
export function broadcastShapes(a: readonly Dim[], b: readonly Dim[]): Dim[] {
  const rank = Math.max(a.length, b.length);
  return Array.from({ length: rank }, (_, axis) => {
    const [left, right] = [a.at(axis - rank) ?? 1, b.at(axis - rank) ?? 1];
    if (left === 1 || left === right) return right;
    if (right === 1) return left;
    throw new Error(`The shapes [${a}] and [${b}] do not broadcast.`);
  });
}

/** What the -1 in `to` stands for. With named sizes it is a product, such as "beam*width*4". */
export function inferDim(from: readonly Dim[], to: readonly Dim[]): Dim {
  const [have, taken] = [factorsOf(from), factorsOf(to.filter((dim) => dim !== -1))];
  const size = have.size / taken.size;
  const names = have.names;
  for (const name of taken.names) names.splice(names.indexOf(name), 1);
  if (names.length > 0) return [...names.sort(), ...(size === 1 ? [] : [size])].join("*");
  if (!Number.isInteger(size)) throw new Error(`Cannot reshape [${from}] to [${to}].`);
  return size;
}

function factorsOf(shape: readonly Dim[]): { size: number; names: string[] } {
  const factors = shape.flatMap((dim) => String(dim).split("*"));
  return {
    size: sizeOf(factors.map(Number).filter((factor) => !Number.isNaN(factor))),
    names: factors.filter((factor) => Number.isNaN(Number(factor))),
  };
}
