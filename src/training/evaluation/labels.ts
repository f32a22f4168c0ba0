// What tells items apart, for the diversity of a list.

import { didYouMean, InputError } from "../../errors.js";
import type { ItemContent } from "../../models/learning.js";
import { wordsOf } from "../../search/words.js";

const usualNames = ["categories", "category", "genres", "tags", "type", "brand", "title"];

/** Each row's values of a text attribute, or the words of its title. */
export function labelsOf(
  contents: ItemContent[],
  given?: string,
): { name: string; labels: Set<string>[] } {
  const known = new Set([
    "title",
    ...contents.flatMap(({ attributes }) => Object.keys(attributes)),
  ]);
  const name = given ?? (usualNames.find((usual) => known.has(usual)) as string);
  if (!known.has(name)) {
    const fix = didYouMean(name, [...known]) || ` Use one of: ${[...known].join(", ")}.`;
    throw new InputError(`--diversity-by: no item has the text attribute "${name}".${fix}`);
  }
  const labels = contents.map(({ title, attributes }) =>
    name === "title"
      ? new Set(wordsOf(title ?? ""))
      : new Set(Object.hasOwn(attributes, name) ? attributes[name] : []),
  );
  return { name, labels };
}
