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

/** A model as other programs can run it: each file's content, by its name. */
export type ExportedFiles = Record<string, Uint8Array | string>;

/** Each item's row, or -1. */
export function rowsByItem(itemNumbers: Int32Array): Int32Array {
  const itemCount = itemNumbers.reduce((most, item) => Math.max(most, item + 1), 0);
  const rows = new Int32Array(itemCount).fill(-1);
  for (let row = 0; row < itemNumbers.length; row++) rows[itemNumbers[row]] = row;
  return rows;
}

/** Arrays in shared memory are stored as tables after the header. The result is shared too. */
export function writeModelFile(file: ModelFile): Uint8Array {
  const tables: { start: number; bytes: Uint8Array }[] = [];
  let tablesBytes = 0;
  const extensionCodec = codecOfArrays();
  extensionCodec.register({
    type: tableType,
    encode(value): Uint8Array | null {
      const type = arrayTypes.findIndex((ArrayType) => value instanceof ArrayType);
      if (type < 0) return null;
      const [table, start] = [value as Numbers, tablesBytes];
      tables.push({ start, bytes: bytesOf(table) });
      tablesBytes = aligned(start + table.byteLength);
      return encode([type, start, table.length]);
    },
    decode: () => undefined,
  });
  const header = encode(file, { extensionCodec, ignoreUndefined: true });
  const tablesStart = aligned(lengthBytes + header.length);
  const bytes = new Uint8Array(new SharedArrayBuffer(tablesStart + tablesBytes));
  new DataView(bytes.buffer).setUint32(0, header.length, true);
  bytes.set(header, lengthBytes);
  for (const table of tables) bytes.set(table.bytes, tablesStart + table.start);
  return bytes;
}

/** `bytes` must start their buffer, and must not be written to afterwards. */
export function readModelFile<Model = { settings: object }>(bytes: Uint8Array): ModelFile<Model> {
  const headerEnd = lengthBytes + new DataView(bytes.buffer).getUint32(0, true);
  const extensionCodec = codecOfArrays();
  extensionCodec.register({
    type: tableType,
    encode: () => null,
    decode(place): Numbers {
      const [type, start, length] = decode(place) as number[];
      return new arrayTypes[type](bytes.buffer as ArrayBuffer, aligned(headerEnd) + start, length);
    },
  });
  // A copy, since ONNX Runtime takes nothing that lies in shared memory.
  return decode(bytes.slice(lengthBytes, headerEnd), { extensionCodec }) as ModelFile<Model>;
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
