// Sets of item numbers, one bit each.

import { TypedFastBitSet } from "typedfastbitset";
import { memoize } from "../memoize.js";

export { TypedFastBitSet as Bitmap };

/** The size of a bitmap that never changes, which is counted only once. */
export const fixedSize = memoize((bitmap: TypedFastBitSet) => bitmap.size());

/** In ascending order. Several times faster than the library's untyped array(). */
export function numbersIn(bitmap: TypedFastBitSet): Int32Array {
  const { words } = bitmap;
  const numbers = new Int32Array(bitmap.size());
  let count = 0;
  for (let at = 0; at < words.length; at++) {
    for (let word = words[at] | 0; word !== 0; word &= word - 1) {
      numbers[count++] = (at << 5) + 31 - Math.clz32(word & -word);
    }
  }
  return numbers;
}

/** The first `count` numbers above `after`. */
export function numbersAfter(bitmap: TypedFastBitSet, after: number, count: number): number[] {
  const numbers: number[] = [];
  const end = bitmap.words.length * 32;
  for (let number = after + 1; number < end && numbers.length < count; number++) {
    if (bitmap.words[number >>> 5] === 0) number |= 31;
    else if (bitmap.has(number)) numbers.push(number);
  }
  return numbers;
}
