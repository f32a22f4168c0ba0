// What the counts must show before a shop may say of an item that it is bought with another, is
// rising or is popular. Ranking takes any hint, but a claim is read by shoppers.

import { none } from "./chains.js";
import type { Counts } from "./counts.js";
import { Trait } from "./event-rows.js";
import { fadings } from "./tally.js";

/** The places in `halfLivesDays` of a day and of a month. */
const [day, month] = [0, 2];
/** Only an item's latest events are looked through for a pair. */
const mostEvents = 1_000;

/** Whether two people have had both in one order. One alone proves nothing, and would be given away. */
export function arePaired(counts: Counts, item: number, other: number): boolean {
  const { rows, bySlot, linesByOrder, slots } = counts.events;
  const slot = counts.slotOf(other);
  let first: number | undefined;
  let row = bySlot.lastOf(counts.slotOf(item));
  for (let left = mostEvents; row !== none && left > 0; row = bySlot.before(row), left--) {
    if (rows.people[row] === first || !rows.has(row, Trait.isLine)) continue;
    if (!linesByOrder.rowsOf(rows.orders[row]).some((line) => slots[line] === slot)) continue;
    if (first !== undefined) return true;
    first = rows.people[row];
  }
  return false;
}

/** Whether it has at least three people, and half as many as the shop's leading items have. */
export function isPopular(counts: Counts, item: number): boolean {
  const people = counts.peopleOf(item, month);
  return people >= Math.max(3, counts.usualPeople[month] / 2);
}

/** Tells whether an item's last days have twice its usual people, and more than chance would give. */
export function risingTest(counts: Counts): (item: number) => boolean {
  const { clock, events } = counts;
  // Only the days that have events count, or everything would be rising in a young shop.
  let [lateDays, allDays] = [0, 0];
  for (const date of events.days.keys()) {
    const age = clock.today - clock.placeOf(date);
    lateDays += fadings[day](age);
    allDays += fadings[month](age);
  }
  if (allDays === lateDays) return () => false;
  return (item) => {
    const late = counts.peopleOf(item, day);
    const expected = ((counts.peopleOf(item, month) - late) * lateDays) / (allDays - lateDays);
    return late >= 2 * expected && late - expected >= 3 * Math.sqrt(expected + 2);
  };
}
