// Reads tensors from a safetensors file: the length of a JSON header, the header, then their bytes.

import { z } from "zod";
import { InputError } from "../../../errors.js";
import { sizeOf, type Tensor } from "../../../tensor/graph.js";
import { parseJson } from "../../json-file.js";

const lengthBytes = 8;
const entry = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int().nonnegative(), z.int()]),
});

/** Gives copies, each of which must have the shape asked for. A name may have the `prefix` in the file. */
export function openSafetensors(
  bytes: Uint8Array,
  file: string,
  prefix: string,
): (name: string, shape: number[]) => Tensor<Float32Array> {
  const cutShort = new InputError(
    `${file} is cut short, or is not a safetensors file. Get it again.`,
  );
  if (bytes.length < lengthBytes) throw cutShort;
  const dataStart =
    lengthBytes + Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (dataStart > bytes.length) throw cutShort;
  const headerShape = z.object({ __metadata__: z.unknown().optional() }).catchall(entry);
  const header = parseJson(bytes.subarray(lengthBytes, dataStart), file, headerShape);
  return (name, shape) => {
    const found = header[name] ?? header[prefix + name];
    if (found?.dtype !== "F32" || found.shape.join() !== shape.join()) {
      const has = found ? `has ${name} as ${found.dtype} [${found.shape}]` : `has no ${name}`;
      throw new InputError(
        `${file} ${has}, and its config.json calls for F32 [${shape}]. Save the model in float32.`,
      );
    }
    const start = dataStart + found.data_offsets[0];
    const own = new Uint8Array(bytes.subarray(start, start + 4 * sizeOf(shape)));
    if (own.length < 4 * sizeOf(shape)) throw cutShort;
    return { data: new Float32Array(own.buffer), shape };
  };
}
