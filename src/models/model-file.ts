// A trained model as bytes: MessagePack, with typed arrays kept as they lie in memory.

import { decode, ExtensionCodec, encode } from "@msgpack/msgpack";

/** The layout of a stored model that this release reads and writes. */
export const modelFormat = 1;

// The position is the extension type in the file: add to the end only.
const arrayTypes = [Float32Array, Int32Array, Int8Array, Uint16Array];

const extensionCodec = new ExtensionCodec();
arrayTypes.forEach((ArrayType, type) => {
  extensionCodec.register({
    type,
    encode: (value) =>
      value instanceof ArrayType
        ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength)
        : null,
    // Copied, since an array must start at a multiple of its element's size.
    decode: (bytes) => new ArrayType(new Uint8Array(bytes).buffer),
  });
});

export interface ModelFile<Model = unknown> {
  kind: string;
  /** The permanent number of the item in each of the model's rows. */
  itemNumbers: Int32Array; // [row]
  model: Model;
}

export function writeModelFile(file: ModelFile): Uint8Array {
  return encode(file, { extensionCodec, ignoreUndefined: true });
}

export function readModelFile<Model = { settings: object }>(bytes: Uint8Array): ModelFile<Model> {
  return decode(bytes, { extensionCodec }) as ModelFile<Model>;
}
