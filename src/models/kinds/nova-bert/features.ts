// Side information (an item's attributes, an event's type and rating) as integers. 0 is unknown.

import { didYouMean, InputError } from "../../../errors.js";
import { countByFrequency } from "../../../group-by.js";
import type { EventDetail, Histories } from "../../histories.js";
import type { ItemContent } from "../../learning.js";

const MOST_ATTRIBUTES = 4;
const MOST_VALUES = 2_047;
const MOST_SLOTS = 5;
const MOST_EVENT_VALUES = 31;

export interface AttributeFeature {
  name: string;
  /** The most common first. A value's code is its place from 1. */
  values: string[];
  /** How many of an item's values count. */
  slots: number;
}

export interface Features {
  attributes: AttributeFeature[];
  /** Each of these is empty if all events have the same value, which tells the model nothing. */
  types: string[];
  ratings: number[];
}

export function chooseFeatures(
  contents: ItemContent[],
  histories: Histories,
  named: string,
): Features {
  const valuesByName = new Map<string, string[][]>();
  for (const { attributes } of contents) {
    for (const [name, values] of Object.entries(attributes)) {
      if (!valuesByName.get(name)?.push(values)) valuesByName.set(name, [values]);
    }
  }
  const names = named.split(",").flatMap((name) => name.trim() || []);
  const unknown = names.find((name) => !valuesByName.has(name));
  if (unknown !== undefined) {
    const fix = didYouMean(unknown, [...valuesByName.keys()]) || " Leave the setting out.";
    throw new InputError(
      `The setting "attributes" names "${unknown}", which no item has as text.${fix}`,
    );
  }
  const surveyed = (names.length > 0 ? names : [...valuesByName.keys()]).map((name) => {
    const lists = valuesByName.get(name) as string[][];
    const values = mostCommon(lists.flat(), MOST_VALUES);
    const known = new Set(values);
    const longest = lists.reduce((most, { length }) => Math.max(most, length), 1);
    const slots = Math.min(MOST_SLOTS, longest);
    return {
      feature: { name, values, slots },
      items: lists.filter((list) => list.some((value) => known.has(value))).length,
    };
  });
  const useful = surveyed.filter(
    ({ feature, items }) => feature.values.length > 0 && items >= contents.length / 10,
  );
  const chosen =
    names.length > 0
      ? surveyed
      : useful.sort((a, b) => b.items - a.items).slice(0, MOST_ATTRIBUTES);
  const types = Array.from(histories.types, (type) => histories.typeNames[type]);
  const ratings = [...histories.ratings].filter(Number.isFinite).map(nearestHalf);
  return {
    attributes: chosen.map(({ feature }) => feature),
    types: mostCommon(types, MOST_EVENT_VALUES),
    ratings: mostCommon(ratings, MOST_EVENT_VALUES),
  };
}

export function slotCount({ attributes }: Features): number {
  return attributes.reduce((sum, { slots }) => sum + slots, 0);
}

/** Gives an item's codes: each attribute's slots in turn. */
export function itemCoder({ attributes }: Features): (content: ItemContent) => number[] {
  const codeOf = attributes.map(
    ({ values }) => new Map(values.map((value, at) => [value, at + 1])),
  );
  return (content) =>
    attributes.flatMap(({ name, slots }, at) => {
      const values = Object.hasOwn(content.attributes, name) ? content.attributes[name] : [];
      // A path of categories has its finest last.
      const codes = values.flatMap((value) => codeOf[at].get(value) ?? []).slice(-slots);
      return [...codes, ...Array(slots - codes.length).fill(0)];
    });
}

export function eventCodes(
  { types, ratings }: Features,
  detail?: EventDetail,
): [type: number, rating: number] {
  if (!detail) return [0, 0];
  const rating = detail.rating === null ? -1 : ratings.indexOf(nearestHalf(detail.rating));
  return [types.indexOf(detail.type) + 1, rating + 1];
}

function nearestHalf(rating: number): number {
  return Math.round(2 * rating) / 2;
}

/** The most common values that repeat. If only one does it tells nothing, so none is returned. */
function mostCommon<Value>(all: Value[], count: number): Value[] {
  const repeated = countByFrequency(all).filter(([, times]) => times > 1);
  return repeated.length > 1 ? repeated.slice(0, count).map(([value]) => value) : [];
}
