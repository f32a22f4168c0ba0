// The sums over an arm's users from which its rates and their variances follow. A user's terms are
// squared, so when they change, the old ones are taken off and the new ones added.

import type { Database, Transaction } from "../database/database.js";
import { type ArmSum, Prisma } from "../generated/client.js";

export type Moments = Omit<ArmSum, "phaseId" | "arm" | "day" | "band">;
export type { ArmSum };

/** What a user was shown and did: on one day, or in all. */
export interface Doings {
  lists: number;
  /** How many of those had a click, and a conversion. */
  clicked: number;
  converted: number;
  /** How many came from another arm than their own, as before a sign-in. */
  strays: number;
  spent: number;
}

export type DayOfUser = Doings & { day: number };

export interface Member {
  phaseId: number;
  arm: string | null;
  /** Null for a page with no user, which stands for itself. */
  userId: string | null;
  /** Oldest first. */
  days: DayOfUser[];
}

export const nothingDone: Doings = { lists: 0, clicked: 0, converted: 0, strays: 0, spent: 0 };
/** In a rate, a user with more pages counts as this many with the same share, so that no crawler decides it. */
const mostWeight = 50;
const bandOfNothing = -100;

function bandOf(spent: number): number {
  return spent > 0 ? Math.max(bandOfNothing + 1, Math.ceil(Math.log2(spent))) : bandOfNothing;
}

function momentsOf(doings: Doings, isUser: boolean): Moments {
  const { lists, strays, spent } = doings;
  const weight = Math.min(lists, mostWeight);
  const scale = lists > mostWeight ? mostWeight / lists : 1;
  const [clicked, converted] = [scale * doings.clicked, scale * doings.converted];
  return {
    users: Number(isUser),
    units: 1,
    mixed: Number(strays > 0),
    weight,
    weightSquared: weight * weight,
    clicked,
    clickedSquared: clicked * clicked,
    clickedWeight: clicked * weight,
    converted,
    convertedSquared: converted * converted,
    convertedWeight: converted * weight,
    spent,
    spentSquared: spent * spent,
  };
}

const sample = momentsOf(nothingDone, false);
const names = Object.keys(sample) as (keyof Moments)[];

export function noMoments(): Moments {
  return { ...sample, units: 0 };
}

export function addMoments(sum: Moments, more: Moments, times = 1): void {
  // Written out, since a loop over the names takes several times as long as all else for a page.
  sum.users += times * more.users;
  sum.units += times * more.units;
  sum.mixed += times * more.mixed;
  sum.weight += times * more.weight;
  sum.weightSquared += times * more.weightSquared;
  sum.clicked += times * more.clicked;
  sum.clickedSquared += times * more.clickedSquared;
  sum.clickedWeight += times * more.clickedWeight;
  sum.converted += times * more.converted;
  sum.convertedSquared += times * more.convertedSquared;
  sum.convertedWeight += times * more.convertedWeight;
  sum.spent += times * more.spent;
  sum.spentSquared += times * more.spentSquared;
}

export function addDoings(sum: Doings, more: Doings): void {
  sum.lists += more.lists;
  sum.clicked += more.clicked;
  sum.converted += more.converted;
  sum.strays += more.strays;
  sum.spent += more.spent;
}

/** What one transaction adds to the sums, and takes off them. */
export class ArmSumChanges {
  private readonly byKey = new Map<string, ArmSum>();

  get rows(): ArmSum[] {
    return [...this.byKey.values()].filter((row) => names.some((name) => row[name] !== 0));
  }

  /** The sums up to any day then hold the member as they stood at its end. */
  add({ phaseId, arm, userId, days }: Member, times: number, fromDay = -Infinity): void {
    const total = { ...nothingDone };
    for (const [at, doings] of days.entries()) {
      const book = (sign: number): void => {
        if (doings.day < fromDay) return;
        const row = this.row(phaseId, arm ?? "", doings.day, bandOf(total.spent));
        addMoments(row, momentsOf(total, userId !== null), sign * times);
      };
      if (at > 0) book(-1);
      addDoings(total, doings);
      book(1);
    }
  }

  async write(tx: Transaction): Promise<void> {
    const { rows } = this;
    if (rows.length === 0) return;
    const updates = names.map((name) => `"${name}" = s."${name}" + excluded."${name}"`);
    await tx.$executeRaw`
      INSERT INTO "ArmSum" AS s SELECT * FROM json_populate_recordset(NULL::"ArmSum", ${JSON.stringify(rows)}::json)
      ON CONFLICT ("phaseId", arm, day, band) DO UPDATE SET ${Prisma.raw(updates.join())}`;
  }

  private row(phaseId: number, arm: string, day: number, band: number): ArmSum {
    const key = `${phaseId} ${day} ${band} ${arm}`;
    const row = this.byKey.get(key) ?? { phaseId, arm, day, band, ...noMoments() };
    this.byKey.set(key, row);
    return row;
  }
}

export async function readArmSums(db: Database, phaseIds: number[]): Promise<ArmSum[]> {
  const [{ sums }] = await db.prisma.$queryRaw<{ sums: string }[]>`
    SELECT to_json(ARRAY(SELECT to_json(s) FROM "ArmSum" s WHERE "phaseId" = ANY(${phaseIds}::int[])))::text AS sums`;
  return JSON.parse(sums);
}
