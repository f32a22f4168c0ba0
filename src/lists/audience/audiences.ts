// Pages of audiences. Ranking one reads every user, so a ranking is kept for its later pages, which
// then neither wait nor repeat anyone. Who was erased or has bought since is left out of each page.

import { randomUUID } from "node:crypto";
import { Mutex } from "async-mutex";
import { LRUCache } from "lru-cache";
import type { ShopClock } from "../../shop/counts/shop-clock.js";
import type { Shop } from "../../shop/shop.js";
import { readHistories } from "../../store/events/histories.js";
import { Appeal, type AudienceRequest } from "./appeal.js";
import { bestFirst, bestMembers, type Member } from "./members.js";
import { type Profile, profileOf, readProfiles } from "./profiles.js";

/** A member, and the ranking that they are from. */
export interface Place extends Member {
  rankingId: string;
}

interface Ranking {
  id: string;
  /** What the shop was when it began. */
  stamp: string;
  appeal: Appeal;
  /** It holds the members after this one. */
  start?: Member;
  members: Member[];
}

interface Options {
  /** How many members one pass over the users finds, and how many such rankings are kept. */
  membersPerRanking: number;
  mostRankings: number;
  signal?: AbortSignal;
}

const keptMs = 30 * 60_000;
const usersPerCheck = 128;
/** The profiles of a shop that fit in this are kept until its events change. */
const profilesBudgetBytes = 32 * 1024 * 1024;

export class Audiences {
  private readonly rankings: LRUCache<string, Ranking>;
  private readonly oneAtATime = new Mutex();
  private kept?: { stamp: string; profiles: Profile[][] };

  constructor(
    private readonly shop: Shop,
    private readonly options: Options = { membersPerRanking: 20_000, mostRankings: 16 },
  ) {
    this.rankings = new LRUCache({ max: options.mostRankings, ttl: keptMs, updateAgeOnGet: true });
  }

  /** Best first. Fewer than `count` only if there are no more. */
  async read(request: AudienceRequest, count: number, after?: Place): Promise<Place[]> {
    const places: Place[] = [];
    let last: Member | undefined = after;
    let ranking = after && this.rankings.get(after.rankingId);
    if (!ranking || (after && ranking.start && bestFirst(after, ranking.start) < 0))
      ranking = await this.rank(await Appeal.of(this.shop, request), last);
    while (places.length < count) {
      const from = ranking.members.findIndex((member) => !last || bestFirst(last, member) < 0);
      if (from >= 0) {
        const wanted = Math.min(usersPerCheck, count - places.length);
        const some: Member[] = ranking.members.slice(from, from + wanted);
        for (const member of await this.stillAdmitted(ranking, some))
          places.push({ ...member, rankingId: ranking.id });
        last = some.at(-1);
      } else if (ranking.members.length < this.options.membersPerRanking) break;
      else ranking = await this.rank(ranking.appeal, last);
    }
    return places;
  }

  private async rank(appeal: Appeal, start?: Member): Promise<Ranking> {
    const stamp = await this.stampNow();
    const members = await this.oneAtATime.runExclusive(() =>
      bestMembers(
        appeal,
        this.profiles(appeal.clock, stamp),
        this.options.membersPerRanking,
        start,
      ),
    );
    const ranking = { id: randomUUID(), stamp, appeal, start, members };
    this.rankings.set(ranking.id, ranking);
    return ranking;
  }

  /** It changes with any write that can change a profile. */
  private async stampNow(): Promise<string> {
    const { epoch, lastEventNumber, lastEventChange, erasures } = await this.shop.read();
    return [
      epoch,
      lastEventNumber,
      lastEventChange,
      erasures,
      this.shop.constraints.version,
    ].join();
  }

  private async *profiles(clock: ShopClock, stamp: string): AsyncGenerator<Profile[]> {
    if (this.kept?.stamp === stamp) return yield* this.kept.profiles;
    this.kept = undefined;
    const profiles: Profile[][] = [];
    let sizeBytes = 0;
    for await (const some of readProfiles(this.shop, clock)) {
      this.options.signal?.throwIfAborted();
      for (const { items, bought } of some) sizeBytes += 900 + 8 * items.length + 4 * bought.length;
      if (sizeBytes <= profilesBudgetBytes) profiles.push(some);
      yield some;
    }
    if (sizeBytes <= profilesBudgetBytes) this.kept = { stamp, profiles };
  }

  /** An erased user has no events left, and a merged guest's ID now gives another user. */
  private async stillAdmitted({ stamp, appeal }: Ranking, members: Member[]): Promise<Member[]> {
    if (stamp === (await this.stampNow())) return members;
    const { shop } = this;
    const ids = members.map(({ userId }) => userId);
    const { users } = await readHistories(shop.db, ids);
    return members.filter(
      ({ userId }, at) =>
        users[at].userId === userId && appeal.admits(profileOf(shop, appeal.clock, users[at])),
    );
  }
}
