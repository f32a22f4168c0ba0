// How well a set of IDs uses its codes.

/** For each level of `codes` [item, level], the share of its codes that some item has. */
export function codeUse(codes: Int32Array, sizes: number[]): number[] {
  return sizes.map((size, level) => {
    const isUsed = new Uint8Array(size);
    for (let at = level; at < codes.length; at += sizes.length) isUsed[codes[at]] = 1;
    return isUsed.reduce((sum, used) => sum + used, 0) / size;
  });
}
