// What is wanted in one market. Its own people count in full, and the whole shop settles the rest.

import { BestItems, type ScoredItem } from "../../engine/best-items.js";
import type { Bitmap } from "../../engine/bitmap.js";
import type { Counts } from "./counts.js";
import { Leaderboard } from "./leaderboard.js";
import { type Board, boardHalfLives, fadings, type Tally, tallyOf } from "./tally.js";
import type { View } from "./views.js";
import { marketKeyOf } from "./weighed-event.js";

/** What the whole shop's counts and a market's can both tell. */
export type Demand = Pick<Counts, "best" | "peopleOf">;

/** An item that is just behind on both leaderboards can be ahead in their sum. */
const spareCount = 50;

/** The whole shop's, if no market is given or the latest events have none of that name. */
export function demandIn(counts: Counts, market: string | null | undefined): Demand {
  const key = marketKeyOf(market);
  if (key === undefined || !counts.events.hasMarket(key)) return counts;
  return {
    peopleOf: (...asked) => viewOf(counts, key, "today").peopleOf(...asked),
    best: (board, ...pool) => viewOf(counts, key, board).best(...pool),
  };
}

function viewOf(counts: Counts, market: string, board: Board): MarketView {
  return counts.views.of(`market ${board} ${market}`, () => new MarketView(counts, market, board));
}

class MarketView implements View {
  private readonly tallies = new Map<number, Tally>();
  private readonly leaderboard = new Leaderboard();

  constructor(
    private readonly counts: Counts,
    private readonly market: string,
    private readonly board: Board,
  ) {}

  recount(item: number, inShop: number[]): void {
    const { events, clock } = this.counts;
    const likings = inShop.filter((row) => events.rows.marketOf(row) === this.market);
    const [tally, scores] = likings.length > 0 ? tallyOf(likings, events.rows, clock) : [];
    this.leaderboard.set(item, scores?.[this.board] ?? -Infinity);
    // Only what is rising needs more than a score, and it starts from today's leaders.
    if (tally && this.board === "today") this.tallies.set(item, tally);
    else this.tallies.delete(item);
  }

  peopleOf(item: number, halfLife: number): number {
    const tally = this.tallies.get(item);
    if (!tally) return 0;
    return tally.people[halfLife] * fadings[halfLife](this.counts.clock.today - tally.lastDay);
  }

  /** A score is the item's faded count in the market, plus less than one person for its count in the shop. */
  best(eligible: Bitmap, masked: ReadonlySet<number>, count: number): ScoredItem[] {
    const { counts, board, leaderboard } = this;
    const whole = counts.board(board);
    const latest = (counts.clock.today * Math.LN2) / boardHalfLives[board];
    const peopleOn = (one: Leaderboard, item: number): number =>
      Math.exp(one.scoreOf(item) - latest);
    const [leader] = whole.leaders(1);
    const shopWeight = leader === undefined ? 0 : 1 / (peopleOn(whole, leader) + 1);
    const leaders = [leaderboard, whole].flatMap((one) =>
      one.best(eligible, count + spareCount, masked).map(({ item }) => item),
    );
    const best = new BestItems(count);
    for (const item of new Set(leaders))
      best.offer(item, peopleOn(leaderboard, item) + shopWeight * peopleOn(whole, item));
    return best.best();
  }
}
