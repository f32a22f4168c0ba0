// Finds the best of an item's audience in one pass over all users, holding only those that are wanted.

import type { Appeal } from "./appeal.js";
import type { Profile } from "./profiles.js";

export interface Member {
  userId: string;
  score: number;
}

export function bestFirst(a: Member, b: Member): number {
  return b.score - a.score || Number(a.userId > b.userId) - Number(a.userId < b.userId);
}

/** The first `count` who come after that one. */
export async function bestMembers(
  appeal: Appeal,
  profiles: AsyncIterable<Profile[]> | Iterable<Profile[]>,
  count: number,
  after?: Member,
): Promise<Member[]> {
  const best: Member[] = [];
  for await (const some of profiles) {
    for (const profile of some) {
      if (!appeal.admits(profile)) continue;
      const member = { userId: profile.userId, score: appeal.scoreOf(profile) };
      if (!after || bestFirst(after, member) < 0) best.push(member);
    }
    if (best.length > 2 * count) best.sort(bestFirst).splice(count);
  }
  return best.sort(bestFirst).slice(0, count);
}
