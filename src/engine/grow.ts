// Typed arrays that follow a growing catalog.

/** The same array if it is long enough, else a longer copy whose new part holds `blank`. */
export function grown<
  Numbers extends Int8Array | Uint16Array | Int32Array | Float32Array | Float64Array,
>(array: Numbers, length: number, blank = 0): Numbers {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => Numbers)(
    Math.max(length, Math.ceil(array.length * 1.25)),
  );
  longer.set(array);
  longer.fill(blank, array.length);
  return longer;
}
