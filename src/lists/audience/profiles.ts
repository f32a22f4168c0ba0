// Every user's past, as far as an audience needs it, read a few users at a time.

import { fading, type ShopClock } from "../../shop/counts/shop-clock.js";
import type { Shop } from "../../shop/shop.js";
import { readHistories, type UserHistory } from "../../store/events/histories.js";
import { listUserIds } from "../../store/users/users.js";
import { liveTasteOf } from "../filter.js";

export interface Profile {
  userId: string;
  /** What they like, and how much is left of the last time that they showed it. */
  items: Int32Array; // [liking]
  weights: Float32Array; // [liking]
  /** Also what they returned, and what they bought in events that have expired. */
  bought: Int32Array;
  disliked: Int32Array;
}

const usersPerRead = 128;
const fade = fading(360);

export function profileOf(shop: Shop, clock: ShopClock, { userId, events }: UserHistory): Profile {
  const { items } = shop.constraints;
  const types = shop.config.eventTypes;
  const { likings, dislikedIds } = liveTasteOf(shop, events);
  const weights = new Map<number, number>();
  for (const { itemId, seconds } of likings) {
    const ageDays = clock.today - clock.placeOf(Math.floor(seconds / 86_400));
    weights.set(items.rootsOf([itemId])[0], fade(ageDays));
  }
  const trades = events.filter((event) => types.isPurchase(event) || types.isReturn(event));
  return {
    userId,
    items: Int32Array.from(weights.keys()),
    weights: Float32Array.from(weights.values()),
    bought: Int32Array.from(new Set(items.rootsOf(trades.map(({ itemId }) => itemId)))),
    disliked: Int32Array.from(items.rootsOf(dislikedIds)),
  };
}

/** An erased user has no row, and so is never read. */
export async function* readProfiles(shop: Shop, clock: ShopClock): AsyncGenerator<Profile[]> {
  for (let after = ""; ; ) {
    const ids = await listUserIds(shop.db, usersPerRead, after);
    if (ids.length === 0) return;
    const { users } = await readHistories(shop.db, ids);
    // A guest who was merged just now would give their account a second time.
    const own = users.filter(({ userId }, at) => userId === ids[at]);
    yield own.map((user) => profileOf(shop, clock, user));
    after = ids[ids.length - 1];
  }
}
