// Large tables at one byte a number, in memory that all threads of a process share.

import { Graph, type Tensor, type Value } from "./graph.js";
import { type Matrix, rowRange } from "./matrix.js";
import { add, cast, div, max, mul, reduceMax, unsqueeze } from "./ops.js";
import { floatsOf, intsOf, withSession } from "./session.js";

const ROWS_PER_RUN = 4_096;

/** Row r stands for scales[r] times its values. */
export interface QuantizedRows {
  values: Int8Array; // [row, width]
  scales: Float32Array; // [row]
  width: number;
}

export function sharedRows(count: number, width: number): QuantizedRows {
  return {
    values: new Int8Array(new SharedArrayBuffer(count * width)),
    scales: new Float32Array(new SharedArrayBuffer(count * 4)),
    width,
  };
}

export function quantizeMatrix(
  matrix: Matrix,
  prepare = (rows: Value): Value => rows,
): Promise<QuantizedRows> {
  const [count, width] = matrix.shape;
  const rows = prepare(new Graph().input("rows", "float32", ["row", width]));
  return quantizeInBlocks(rows, count, (start, end) => ({ rows: rowRange(matrix, start, end) }));
}

/** Computes `count` rows on the CPU, a block at a time, so that they never all exist as floats. */
export function quantizeInBlocks(
  rows: Value, // [row, width]
  count: number,
  feedsOf: (start: number, end: number) => Record<string, Tensor>,
): Promise<QuantizedRows> {
  return withSession(quantizedOutputs("rows", rows), { device: "cpu" }, async (session) => {
    const table = sharedRows(count, Number(rows.shape[1]));
    for (let start = 0; start < count; start += ROWS_PER_RUN) {
      const block = await session.run(feedsOf(start, start + ROWS_PER_RUN));
      putQuantized(table, start, readQuantized("rows", block));
    }
    return table;
  });
}

/** Quantizes rows [row, width] in a graph. `readQuantized` reads these outputs after a run. */
export function quantizedOutputs(name: string, rows: Value): Record<string, Value> {
  const scales = div(reduceMax(max(rows, mul(rows, -1)), 1, true), 127);
  // A cast rounds toward zero, so the numbers are lifted above it by what a byte then drops.
  const values = cast(add(div(rows, max(scales, 1e-30)), 256.5), "int32");
  return { [`${name}.values`]: values, [`${name}.scales`]: scales };
}

export function readQuantized(name: string, outputs: Record<string, Tensor>): QuantizedRows {
  const values = outputs[`${name}.values`];
  return {
    values: new Int8Array(intsOf(values)),
    scales: floatsOf(outputs[`${name}.scales`]),
    width: values.shape[1],
  };
}

/** Writes all of `from` into `table`, starting at `row`. */
export function putQuantized(table: QuantizedRows, row: number, from: QuantizedRows): void {
  table.values.set(from.values, row * table.width);
  table.scales.set(from.scales, row);
}

export function quantizedRow({ values, scales, width }: QuantizedRows, row: number): QuantizedRows {
  return {
    values: values.subarray(row * width, (row + 1) * width),
    scales: scales.subarray(row, row + 1),
    width,
  };
}

/** Copies rows out, since a graph cannot be fed shared memory. A row that the table lacks, such as -1, gives zeros. */
export function takeQuantized(table: QuantizedRows, rows: Int32Array): QuantizedRows {
  const { width } = table;
  const [values, scales] = [new Int8Array(rows.length * width), new Float32Array(rows.length)];
  // By hand and four bytes at a time, which is several times as fast as a subarray for each row.
  const [from, to] = [table.values, values].map((bytes) =>
    width % 4 === 0
      ? new Int32Array(bytes.buffer, bytes.byteOffset, Math.floor(bytes.length / 4))
      : bytes,
  );
  const length = width / to.BYTES_PER_ELEMENT;
  for (let at = 0; at < rows.length; at++) {
    const row = rows[at];
    if (row < 0 || row >= table.scales.length) continue;
    scales[at] = table.scales[row];
    for (let place = 0; place < length; place++)
      to[at * length + place] = from[row * length + place];
  }
  return { values, scales, width };
}

export interface QuantizedInput {
  values: Value; // [..., width], as floats
  scales: Value; // [...]
}

/** `shape` is that of the rows, with their width last. */
export function quantizedInput(graph: Graph, name: string, shape: Value["shape"]): QuantizedInput {
  return {
    values: cast(graph.input(`${name}.values`, "int8", shape), "float32"),
    scales: graph.input(`${name}.scales`, "float32", shape.slice(0, -1)),
  };
}

export function dequantized({ values, scales }: QuantizedInput): Value {
  return mul(values, unsqueeze(scales, -1));
}

/** `shape` leaves the width out. */
export function quantizedFeeds(
  name: string,
  { values, scales, width }: QuantizedRows,
  shape = [scales.length],
): Record<string, Tensor> {
  return {
    [`${name}.values`]: { data: values, shape: [...shape, width] },
    [`${name}.scales`]: { data: scales, shape },
  };
}

export function floatRows(table: QuantizedRows, rows: Int32Array): Matrix {
  const { values, scales, width } = takeQuantized(table, rows);
  const data = Float32Array.from(values, (value, at) => value * scales[Math.floor(at / width)]);
  return { data, shape: [rows.length, width] };
}
