// A model asks for its weights by name, so that one function builds its training graph, where they
// are inputs, and its serving graph, where they are constants.

import { type Graph, sizeOf, type Tensor, type Value } from "./graph.js";
import type { Matrix } from "./matrix.js";
import type { Random } from "./random.js";

export type StoredWeights = Record<string, Tensor<Float32Array>>;

/** How a weight starts: all one number, or noise of a standard deviation. */
export type Start = { fill: number } | { deviation: number };

export interface Weights {
  /** The same name gives the same value. */
  get(name: string, shape: number[], start: Start): Value;
}

export function fixedWeights(graph: Graph, stored: StoredWeights): Weights {
  const values = new Map<string, Value>();
  return {
    get(name: string): Value {
      if (!(name in stored)) throw new Error(`The model has no weight "${name}".`);
      const value = values.get(name) ?? graph.constant(stored[name].data, stored[name].shape);
      values.set(name, value);
      return value;
    },
  };
}

export interface Trainable {
  value: Value;
  /** Training writes to it. */
  tensor: Tensor<Float32Array>;
  /** Whether `value` holds only the rows that a step touches. */
  isTable: boolean;
}

export class TrainableWeights implements Weights {
  readonly all = new Map<string, Trainable>();

  constructor(
    private readonly graph: Graph,
    private readonly random: Random,
    /** A weight that is named here starts from this value, and not from a new one. */
    private readonly earlier: StoredWeights = {},
  ) {}

  get(name: string, shape: number[], start: Start): Value {
    const known = this.all.get(name);
    if (known) return known.value;
    const data =
      this.earlier[name]?.data ??
      ("fill" in start
        ? new Float32Array(sizeOf(shape)).fill(start.fill)
        : this.random.noise(sizeOf(shape), start.deviation));
    const value = this.graph.input(name, "float32", shape);
    this.all.set(name, { value, tensor: { data, shape }, isTable: false });
    return value;
  }

  /** The rows of `table` that a step touches, of shape ["touched", column]. */
  touchedRows(name: string, table: Matrix): Value {
    const value = this.graph.input(name, "float32", ["touched", table.shape[1]]);
    this.all.set(name, { value, tensor: table, isTable: true });
    return value;
  }

  /** On the CPU, the next step starts from whatever is written to it. */
  tensor(name: string): Matrix {
    return (this.all.get(name) as Trainable).tensor;
  }

  /** All but the tables, which their owner holds. */
  stored(): StoredWeights {
    const dense = [...this.all].filter(([, { isTable }]) => !isTable);
    return Object.fromEntries(dense.map(([name, { tensor }]) => [name, tensor]));
  }
}

export function countParameters(weights: StoredWeights): number {
  return Object.values(weights).reduce((sum, { data }) => sum + data.length, 0);
}
