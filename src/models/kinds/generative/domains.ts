// Splits a catalog into UniTok's domains, by an attribute.

import { didYouMean, InputError } from "../../../errors.js";
import { groupBy } from "../../../group-by.js";
import type { ItemContent } from "../../learning.js";

export const mostDomains = 32;

/** Each domain's rows. A list counts by its first value, and items with none are one domain. */
export function domainsOf(contents: ItemContent[], attribute: string): Int32Array[] {
  const rowsByDomain = groupBy(contents.keys(), (row) => {
    const { attributes } = contents[row];
    return Object.hasOwn(attributes, attribute) ? attributes[attribute][0] : undefined;
  });
  if (rowsByDomain.get(undefined)?.length === contents.length) {
    const names = new Set(contents.flatMap(({ attributes }) => Object.keys(attributes)));
    throw new InputError(
      `No item has the text attribute "${attribute}".${didYouMean(attribute, [...names])} Name the one that holds each item's domain with --set domain=NAME.`,
    );
  }
  if (rowsByDomain.size > mostDomains) {
    throw new InputError(
      `The attribute "${attribute}" makes ${rowsByDomain.size} domains, and UniTok takes up to ${mostDomains}. Name a coarser one with --set domain=NAME.`,
    );
  }
  return Array.from(rowsByDomain.values(), (rows) => Int32Array.from(rows));
}
