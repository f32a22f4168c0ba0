// Events as rows of flat arrays, one array for each field. The garbage collector never visits them,
// and a checkpoint stores them as they are.

import { grown } from "../../engine/grow.js";
import type { LoggedEvent } from "../../store/events/log.js";
import type { EventTypes } from "../../store/events/types.js";
import { none } from "./chains.js";
import { Names } from "./names.js";
import { dayOf, marketKeyOf, personOf, type WeighedEvent, weighed } from "./weighed-event.js";

/** The bits of a row's `traits`. A row that is free has none. */
export const Trait = {
  isHeld: 1,
  hasUser: 2,
  hasPurchaseType: 4,
  isView: 8,
  /** A purchase in an order. */
  isLine: 16,
  /** A purchase or a return. */
  isTrade: 32,
} as const;

const keyColumns = ["items", "people", "orders", "types", "markets"] as const;
const numberColumns = ["seconds", "numbers", "weights", "ratings", "quantities", "values"] as const;

export class EventRows {
  readonly names: Record<(typeof keyColumns)[number], Names> = {
    items: new Names(),
    people: new Names(),
    orders: new Names(),
    types: new Names(),
    markets: new Names(),
  };
  // Each is by row. These hold keys of `names`, or `none`.
  items = new Int32Array(0);
  people = new Int32Array(0);
  orders = new Int32Array(0);
  types = new Int32Array(0);
  markets = new Int32Array(0);
  // These hold NaN for a field that the event lacks.
  seconds = new Float64Array(0);
  numbers = new Float64Array(0);
  weights = new Float64Array(0);
  ratings = new Float64Array(0);
  quantities = new Float64Array(0);
  values = new Float64Array(0);
  private traits = new Int8Array(0);
  private readonly freeRows: number[] = [];
  /** No row from this one on has been used. */
  end = 0;

  has(row: number, trait: number): boolean {
    return (this.traits[row] & trait) !== 0;
  }

  dayOf(row: number): number {
    return dayOf(this.seconds[row]);
  }

  /** Below zero if the first is older. */
  compare(row: number, other: number): number {
    return this.seconds[row] - this.seconds[other] || this.numbers[row] - this.numbers[other];
  }

  marketOf(row: number): string | undefined {
    return this.markets[row] === none ? undefined : this.names.markets.nameOf(this.markets[row]);
  }

  typeOf(row: number): string {
    return this.names.types.nameOf(this.types[row]);
  }

  eventAt(row: number): WeighedEvent {
    const { items, people, orders } = this.names;
    const person = people.nameOf(this.people[row]);
    const order = this.orders[row] === none ? null : orders.nameOf(this.orders[row]);
    const event = {
      userId: this.has(row, Trait.hasUser) ? person : null,
      itemId: items.nameOf(this.items[row]),
      type: this.typeOf(row),
      rating: unlessMissing(this.ratings[row]),
      seconds: this.seconds[row],
      number: this.numbers[row],
      orderId: order === null ? null : order.slice(person.length + 1),
      quantity: unlessMissing(this.quantities[row]),
      value: unlessMissing(this.values[row]),
      market: this.marketOf(row),
    };
    return weighed(event, this.weights[row]);
  }

  /** Gives its row. */
  add(event: LoggedEvent, weight: number, types: EventTypes): number {
    const row = this.freeRows.pop() ?? this.end++;
    if (row >= this.traits.length) this.makeRoom(row + 1);
    const { names } = this;
    const [person, market] = [personOf(event), marketKeyOf(event.market)];
    this.items[row] = names.items.use(event.itemId);
    this.people[row] = names.people.use(person);
    // Two people who give the same order number do not share an order.
    this.orders[row] =
      event.orderId === null ? none : names.orders.use(`${person}\0${event.orderId}`);
    this.types[row] = names.types.use(event.type);
    this.markets[row] = market === undefined ? none : names.markets.use(market);
    this.seconds[row] = event.seconds;
    this.numbers[row] = event.number;
    this.weights[row] = weight;
    this.ratings[row] = event.rating ?? Number.NaN;
    this.quantities[row] = event.quantity ?? Number.NaN;
    this.values[row] = event.value ?? Number.NaN;
    this.traits[row] = traitsOf(event, types);
    return row;
  }

  /** It is wiped, so that a checkpoint holds nothing of an erased event. */
  remove(row: number): void {
    for (const column of keyColumns) {
      this.names[column].release(this[column][row]);
      this[column][row] = none;
    }
    for (const column of numberColumns) this[column][row] = Number.NaN;
    this.traits[row] = 0;
    this.freeRows.push(row);
  }

  private makeRoom(rowCount: number): void {
    for (const column of keyColumns) this[column] = grown(this[column], rowCount);
    for (const column of numberColumns) this[column] = grown(this[column], rowCount);
    this.traits = grown(this.traits, rowCount);
  }
}

function traitsOf(event: LoggedEvent, types: EventTypes): number {
  const isPurchase = types.isPurchase(event);
  let traits: number = Trait.isHeld;
  if (event.userId !== null) traits |= Trait.hasUser;
  if (isPurchase || types.isPurchaseType(event.type)) traits |= Trait.hasPurchaseType;
  else if (types.nameOf(event.type) === "view") traits |= Trait.isView;
  if (isPurchase && event.orderId !== null) traits |= Trait.isLine;
  if (isPurchase || types.isReturn(event)) traits |= Trait.isTrade;
  return traits;
}

function unlessMissing(value: number): number | null {
  return Number.isNaN(value) ? null : value;
}
