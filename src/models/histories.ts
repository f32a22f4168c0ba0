// Users' events as columns, and the ways to cut them.

/** CSR layout: user u's events, oldest first, are those from offsets[u] up to offsets[u + 1]. */
export interface Histories {
  offsets: Int32Array; // [user + 1]
  items: Int32Array; // [event], rows of the training data
  /** Indexes into `typeNames`. */
  types: Int32Array; // [event]
  /** NaN where there is none. */
  ratings: Float32Array; // [event]
  /** Since 1970. */
  seconds: Float64Array; // [event]
  /** The lines of one order stand together and have one number, from 1. 0 is no order. */
  orders: Int32Array; // [event]
  /** Settles which came first among events at the same instant. */
  numbers: Float64Array; // [event]
  /** What one piece cost. NaN where that is not known. */
  prices: Float32Array; // [event]
  typeNames: string[];
  /** The places in `typeNames` of those that are purchases. */
  purchaseTypes: number[];
  /** How much an event of each type counts in a loss. All 1, if missing. */
  typeWeights?: number[];
}

/** What is known of an event besides its item. */
export interface EventDetail {
  type: string;
  rating: number | null;
  seconds: number;
  /** The same for the lines of one order. Missing outside orders. */
  order?: number;
}

/** A test question: predict `event` from the same user's earlier events, which begin at `start`. */
export interface Case {
  start: number;
  event: number;
  /** If given, all events from `event` up to this one are to be predicted, from that same history. */
  end?: number;
}

export const noHistories: Histories = {
  offsets: new Int32Array(1),
  items: new Int32Array(),
  types: new Int32Array(),
  ratings: new Float32Array(),
  seconds: new Float64Array(),
  orders: new Int32Array(),
  numbers: new Float64Array(),
  prices: new Float32Array(),
  typeNames: [],
  purchaseTypes: [],
};

/** Filters the events. A user with none left stays, so that users keep their numbers. */
export function keepEvents(
  histories: Histories,
  isKept: (event: number, user: number) => boolean,
): Histories {
  const offsets = new Int32Array(histories.offsets.length);
  const kept = new Int32Array(histories.items.length);
  let count = 0;
  for (let user = 0; user + 1 < offsets.length; user++) {
    for (let event = histories.offsets[user]; event < histories.offsets[user + 1]; event++) {
      if (isKept(event, user)) kept[count++] = event;
    }
    offsets[user + 1] = count;
  }
  return takeEvents(histories, kept.subarray(0, count), offsets);
}

/** New histories, in which user u has `events` from offsets[u] up to offsets[u + 1]. */
export function takeEvents(from: Histories, events: Int32Array, offsets: Int32Array): Histories {
  return {
    ...from,
    offsets,
    items: events.map((event) => from.items[event]),
    types: events.map((event) => from.types[event]),
    ratings: new Float32Array(events.length).map((_, at) => from.ratings[events[at]]),
    seconds: new Float64Array(events.length).map((_, at) => from.seconds[events[at]]),
    orders: events.map((event) => from.orders[event]),
    numbers: new Float64Array(events.length).map((_, at) => from.numbers[events[at]]),
    prices: new Float32Array(events.length).map((_, at) => from.prices[events[at]]),
  };
}

export function weightOf({ types, typeWeights }: Histories, event: number): number {
  return typeWeights?.[types[event]] ?? 1;
}

export function detailOf(histories: Histories, event: number): EventDetail {
  const rating = histories.ratings[event];
  return {
    type: histories.typeNames[histories.types[event]],
    rating: Number.isNaN(rating) ? null : rating,
    seconds: histories.seconds[event],
    order: histories.orders[event] || undefined,
  };
}

/** Where the order that starts at this event ends. An event in no order is an order of one. */
export function endOfOrder({ orders }: Histories, event: number): number {
  let end = event + 1;
  while (orders[event] > 0 && orders[end] === orders[event]) end++;
  return end;
}

export function startOfOrder({ orders }: Histories, event: number): number {
  let start = event;
  while (orders[event] > 0 && orders[start - 1] === orders[event]) start--;
  return start;
}

export function countEvents({ items }: Histories, itemCount: number): Int32Array {
  const counts = new Int32Array(itemCount);
  for (const row of items) counts[row]++;
  return counts;
}

/** An example is an event that follows another. */
export function countExamples({ offsets }: Histories): number {
  let count = 0;
  for (let user = 0; user < offsets.length - 1; user++) {
    count += Math.max(0, offsets[user + 1] - offsets[user] - 1);
  }
  return count;
}

/** Where no event follows another, each leads to itself: a model then offers similar items. */
export function withExamples(histories: Histories): Histories {
  if (countExamples(histories) > 0) return histories;
  const count = histories.items.length;
  const doubled = takeEvents(
    histories,
    new Int32Array(2 * count).map((_, event) => event >> 1),
    new Int32Array(count + 1).map((_, user) => 2 * user),
  );
  return { ...doubled, orders: new Int32Array(2 * count) };
}

export function lastNumberIn({ numbers }: Histories): number {
  return numbers.reduce((most, number) => Math.max(most, number), 0);
}
