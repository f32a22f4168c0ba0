// What one person's events say of them now: what they buy and how often, and what is on their mind.

import type { Counts } from "./counts.js";
import { fading } from "./shop-clock.js";

/** A liking of an item, or of one of its variants. */
export interface Deed {
  item: number;
  /** Infinity for just now. */
  seconds: number;
  isPurchase: boolean;
  isInOrder: boolean;
  /** When the same item was bought before, for the purchases that a summary has folded into this one. */
  earlier?: readonly number[];
}

export type Weighted = [item: number, weight: number][];

/** Of one person and one item. Purchases on one day are one order. */
export interface Habit {
  orders: number;
  /** The same, with each order fading: by half in 30 days, by half in 120, and by a fifth with each later order. */
  recent30: number;
  recent120: number;
  recentOrders: number;
  /** Since the last purchase, and since the first. */
  daysSince: number;
  ordersSince: number;
  daysSinceFirst: number;
  ordersSinceFirst: number;
  /** Its events outside orders, and the same with each fading as later ones come. */
  looks: number;
  recentLooks: number;
  looksSince: number;
}

const [fade30, fade120] = [fading(30), fading(120)];
const fadeByOrder = fading(Math.log(0.5) / Math.log(0.8));
/** What an event outside orders counts for, against the one after it. */
const ageing = 0.7;
const [mostInFocus, mostFavorites] = [20, 40];
/** For someone who has ordered, what they looked at longer ago is no longer on their mind. */
const focusDays = 7;

export class Shopper {
  readonly habits = new Map<number, Habit>();
  /** What is on their mind: the cart, or else what they have looked at since their last order, latest first. */
  readonly focus: Weighted;
  /** What they buy most. The weights add up to 1. */
  readonly favorites: Weighted;
  /** The age in days of each of their orders, latest first. */
  readonly orderAges: number[];
  /** What `recent120` would be for an item in every one of those. */
  readonly recentOrderCount: number;
  readonly lines: number = 0;
  readonly looks: number = 0;
  /** Since their last event of any sort. */
  readonly daysAway: number;

  /** `deeds` are oldest first. A cart is a set, so its order changes nothing. */
  constructor(
    readonly deeds: Deed[],
    readonly cart: number[],
    { clock }: Counts,
  ) {
    const ageOf = (seconds: number): number =>
      clock.today - clock.placeOf(Math.floor(seconds / 86_400));
    const ages = new Set<number>();
    for (const { isPurchase, seconds, earlier = [] } of deeds) {
      if (isPurchase) ages.add(ageOf(seconds));
      for (const before of earlier) ages.add(ageOf(before));
    }
    this.orderAges = [...ages].sort((a, b) => a - b);
    this.recentOrderCount = this.orderAges.reduce((sum, age) => sum + fade120(age), 0);
    this.daysAway = deeds.length > 0 ? ageOf(deeds[deeds.length - 1].seconds) : 0;
    const ordersSince = new Map(this.orderAges.map((age, at) => [age, at]));

    const looked: Weighted = [];
    let isAfterOrders = true;
    for (let at = deeds.length - 1; at >= 0; at--) {
      const { item, seconds, isPurchase, isInOrder, earlier = [] } = deeds[at];
      const habit = this.habits.get(item) ?? this.startHabit(item);
      if (isInOrder) isAfterOrders = false;
      else {
        const weight = ageing ** this.looks;
        if (habit.looks++ === 0) habit.looksSince = this.looks;
        habit.recentLooks += weight;
        this.looks++;
        if (isAfterOrders && looked.length < mostInFocus) looked.push([item, weight]);
      }
      for (let time = 0; isPurchase && time <= earlier.length; time++) {
        const age = ageOf(time === 0 ? seconds : earlier[time - 1]);
        if (addOrder(habit, age, ordersSince.get(age) as number)) this.lines++;
      }
    }
    const isFresh = (_: unknown, at: number): boolean =>
      isAfterOrders || ageOf(deeds[deeds.length - 1 - at].seconds) <= focusDays;
    const inCart = [...new Set(cart)].sort((a, b) => a - b);
    this.focus = cart.length > 0 ? inCart.map((item) => [item, 1]) : looked.filter(isFresh);
    this.favorites = favoritesOf(this.habits);
  }

  private startHabit(item: number): Habit {
    const habit = {
      orders: 0,
      recent30: 0,
      recent120: 0,
      recentOrders: 0,
      daysSince: 0,
      ordersSince: 0,
      daysSinceFirst: -1,
      ordersSinceFirst: 0,
      looks: 0,
      recentLooks: 0,
      looksSince: 0,
    };
    this.habits.set(item, habit);
    return habit;
  }
}

/** Purchases come latest first. False if it is on the day of the one before. */
function addOrder(habit: Habit, age: number, ordersSince: number): boolean {
  if (age <= habit.daysSinceFirst) return false;
  if (habit.orders++ === 0) [habit.daysSince, habit.ordersSince] = [age, ordersSince];
  habit.daysSinceFirst = age;
  habit.ordersSinceFirst = ordersSince;
  habit.recent30 += fade30(age);
  habit.recent120 += fade120(age);
  habit.recentOrders += fadeByOrder(ordersSince);
  return true;
}

function favoritesOf(habits: Map<number, Habit>): Weighted {
  const bought: Weighted = [];
  for (const [item, { recent120 }] of habits) if (recent120 > 0) bought.push([item, recent120]);
  const best = bought.sort((a, b) => b[1] - a[1] || a[0] - b[0]).slice(0, mostFavorites);
  const total = best.reduce((sum, [, weight]) => sum + weight, 0);
  return best.map(([item, weight]) => [item, weight / total]);
}
