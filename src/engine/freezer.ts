// Objects as bytes, just as they lie in memory. Thawing those that keep their data in typed arrays is
// little more than a copy, where building them means parsing and indexing all of it.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { parse, stringify } from "devalue";
import { mapValues } from "es-toolkit/object";

export interface Frozen {
  /** All but the contents of the arrays. */
  outline: string;
  arrays: Uint8Array[];
}

/** How one sort of value is frozen. `freeze` gives false for any other. */
export interface Recipe {
  freeze(value: unknown): unknown;
  thaw(frozen: never): unknown;
}

/** Freezing fails on an object of a class that has no recipe. */
export type Recipes = Record<string, Recipe>;

const arrayMakers = {
  Buffer: (length: number) => Buffer.alloc(length),
  Int8Array: (length: number) => new Int8Array(length),
  Int32Array: (length: number) => new Int32Array(length),
  Uint32Array: (length: number) => new Uint32Array(length),
  Float64Array: (length: number) => new Float64Array(length),
};
type Shape = [type: keyof typeof arrayMakers, length: number];

/** For classes whose objects are frozen with all their fields. */
export function withAllFields(
  classes: Record<string, abstract new (...given: never[]) => object>,
): Recipes {
  return mapValues(classes, (Class) => ({
    freeze: (value: unknown) => value instanceof Class && { ...value },
    thaw: (fields: object) => Object.assign(Object.create(Class.prototype), fields),
  }));
}

/** The arrays are not copies, so nothing may change while they are in use. */
export function freeze(whole: object, recipes: Recipes): Frozen {
  const arrays: Uint8Array[] = [];
  const shapes: Shape[] = [];
  const freezeArray = (array: Uint8Array): [place: number] => {
    shapes.push([array.constructor.name as Shape[0], array.length]);
    return [arrays.push(bytesOf(array)) - 1];
  };
  const objects = stringify(whole, {
    ...mapValues(recipes, (recipe) => recipe.freeze),
    Numbers: (value) => ArrayBuffer.isView(value) && freezeArray(value as Uint8Array),
  });
  return { outline: `${JSON.stringify(shapes)}\n${objects}`, arrays };
}

/** `fill` puts the frozen bytes into the arrays. Undefined if it says that it could not. */
export async function thaw<Whole>(
  outline: string,
  recipes: Recipes,
  fill: (arrays: Uint8Array[]) => Promise<boolean>,
): Promise<Whole | undefined> {
  const lineEnd = outline.indexOf("\n");
  const shapes: Shape[] = JSON.parse(outline.slice(0, lineEnd));
  const arrays = shapes.map(([type, length]) => arrayMakers[type](length));
  if (!(await fill(arrays.map(bytesOf)))) return undefined;
  return parse(outline.slice(lineEnd + 1), {
    ...mapValues(recipes, (recipe) => recipe.thaw as (frozen: unknown) => unknown),
    Numbers: ([place]) => arrays[place],
  });
}

/** Changes with the code in these folders. If that gives the bytes their meaning, no other code thaws them. */
export function hashOfCode(base: string, folders: string[]): string {
  const hash = createHash("sha256").update(readFileSync(new URL(import.meta.url)));
  for (const path of folders) {
    const folder = new URL(`${path}/`, base);
    for (const name of readdirSync(folder).sort())
      if (/\.[jt]s$/.test(name)) hash.update(readFileSync(new URL(name, folder)));
  }
  return hash.digest("base64url");
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}
