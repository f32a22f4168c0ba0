// A trained model as bytes: a MessagePack header with its length before it, then the tables that
// grow with the catalog. Those are read in place, so a process holds them once for all its threads.

import { decode, ExtensionCodec, encode } from "@msgpack/msgpack";

/** The layout of a stored model that this release writes. It reads the earlier ones too. */
export const modelFormat = 3;

// The position is the extension type in the file: add to the end only.
const arrayTypes = [Float32Array, Int32Array, Int8Array, Uint16Array];
const tableType = 127;
const lengthBytes = 4;

type Numbers = Float32Array | Int32Array | Int8Array | Uint16Array;

export interface ModelFile<Model = unknown> {
  kind: string;
  /** The permanent number of the item in each of the model's rows. */
  itemNumbers: Int32Array; // [row]
  model: Model;
}

/**
 * A model file in pieces, which are cut only between tables. One array holds at most 4 GB, and a
 * view that starts further into its buffer cannot be sent to a thread.
 */
export type ModelBytes = Uint8Array[];

/** A model as other programs can run it: each file's content, by its name. */
export type ExportedFiles = Record<string, Uint8Array | string | Iterable<string>>;

/** Each item's row, or -1. */
export function rowsByItem(itemNumbers: Int32Array): Int32Array {
  let itemCount = 0;
  for (let row = 0; row < itemNumbers.length; row++)
    itemCount = Math.max(itemCount, itemNumbers[row] + 1);
  const rows = new Int32Array(itemCount).fill(-1);
  for (let row = 0; row < itemNumbers.length; row++) rows[itemNumbers[row]] = row;
  return rows;
}

/** Arrays in shared memory are stored as tables after the header. They are not copied. */
export function writeModelFile(file: ModelFile): ModelBytes {
  const tables: Uint8Array[] = [];
  let tablesBytes = 0;
  const extensionCodec = codecOfArrays();
  extensionCodec.register({
    type: tableType,
    encode(value): Uint8Array | null {
      const type = arrayTypes.findIndex((ArrayType) => value instanceof ArrayType);
      if (type < 0) return null;
      const [table, start] = [value as Numbers, tablesBytes];
      tablesBytes = aligned(start + table.byteLength);
      tables.push(bytesOf(table), new Uint8Array(tablesBytes - start - table.byteLength));
      return encode([type, start, table.length]);
    },
    decode: () => undefined,
  });
  const header = encode(file, { extensionCodec, ignoreUndefined: true });
  const head = new Uint8Array(new SharedArrayBuffer(aligned(lengthBytes + header.length)));
  new DataView(head.buffer).setUint32(0, header.length, true);
  head.set(header, lengthBytes);
  return [head, ...tables.filter(({ length }) => length > 0)];
}

/** The bytes must not be written to afterwards. */
export function readModelFile<Model = { settings: object }>(bytes: ModelBytes): ModelFile<Model> {
  const [head] = bytes;
  const headerEnd = lengthBytes + new DataView(head.buffer, head.byteOffset).getUint32(0, true);
  const extensionCodec = codecOfArrays();
  extensionCodec.register({
    type: tableType,
    encode: () => null,
    decode(place): Numbers {
      const [type, start, length] = decode(place) as number[];
      if (length === 0) return new arrayTypes[type](0);
      const { buffer, byteOffset } = restFrom(bytes, aligned(headerEnd) + start);
      return new arrayTypes[type](buffer as ArrayBuffer, byteOffset, length);
    },
  });
  // A copy, since ONNX Runtime takes nothing that lies in shared memory.
  return decode(head.slice(lengthBytes, headerEnd), { extensionCodec }) as ModelFile<Model>;
}

/** The rest of the piece that holds this byte of the file. */
function restFrom(bytes: ModelBytes, offset: number): Uint8Array {
  let left = offset;
  for (const piece of bytes) {
    if (left < piece.length) return piece.subarray(left);
    left -= piece.length;
  }
  throw new Error("The model's file is cut short.");
}

function codecOfArrays(): ExtensionCodec {
  const codec = new ExtensionCodec();
  arrayTypes.forEach((ArrayType, type) => {
    codec.register({
      type,
      encode: (value) =>
        value instanceof ArrayType && !(value.buffer instanceof SharedArrayBuffer)
          ? bytesOf(value)
          : null,
      // Copied, since an array must start at a multiple of its element's size.
      decode: (bytes) => new ArrayType(new Uint8Array(bytes).buffer),
    });
  });
  return codec;
}

function bytesOf({ buffer, byteOffset, byteLength }: Numbers): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function aligned(offset: number): number {
  return Math.ceil(offset / 8) * 8;
}
