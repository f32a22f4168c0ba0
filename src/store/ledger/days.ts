// The days that reports are made of: whole numbers since 1970, in the shop's time zone.

import { DateTime, IANAZone } from "luxon";

export const dayMs = 86_400_000;
/** No zone changes its offset within a quarter of an hour. */
const quarterMs = 900_000;
const minuteMs = 60_000;
/** How far Hawaii is behind UTC. */
const mostBehindMs = 10 * 3_600_000;

export class Calendar {
  private readonly zone: IANAZone;
  /** Asking a zone for its offset takes longer than all else that is done for a page. */
  private readonly offsetsMs = new Map<number, number>();

  constructor(private readonly timeZone: string) {
    this.zone = IANAZone.create(timeZone);
  }

  dayOf(timeMs: number): number {
    const quarter = Math.floor(timeMs / quarterMs);
    const offsetMs = this.offsetsMs.get(quarter) ?? 60_000 * this.zone.offset(timeMs);
    this.offsetsMs.set(quarter, offsetMs);
    return Math.floor((timeMs + offsetMs) / dayMs);
  }

  startOf(day: number): Date {
    return new Date(this.whenClocksShow(day * dayMs));
  }

  /**
   * For a time that a file gave with no zone: the day as written, and the latest moment that can be
   * meant, in UTC or in the shop's zone. Midnight is how files say that they know only the day. Too
   * late is the smaller error: few people click on an item in a list just after they have bought it.
   */
  readLocal(writtenMs: number): { day: number; atMs: number } {
    const unitMs = [dayMs, minuteMs].find((unit) => writtenMs % unit === 0) ?? 1;
    const lastMs = writtenMs + unitMs - 1;
    // A shop that has set no zone may be in any.
    const inZoneMs = this.timeZone === "UTC" ? lastMs + mostBehindMs : this.whenClocksShow(lastMs);
    return {
      day: Math.floor(writtenMs / dayMs),
      atMs: Math.max(lastMs, inZoneMs),
    };
  }

  private whenClocksShow(utcMs: number): number {
    return DateTime.fromMillis(utcMs, { zone: "utc" })
      .setZone(this.zone, { keepLocalTime: true })
      .toMillis();
  }
}

/** As in 2024-01-31. */
export function dayText(day: number): string {
  return new Date(day * dayMs).toISOString().slice(0, 10);
}

/** Undefined unless the text is such a day. */
export function dayInText(text: string): number | undefined {
  const day = Date.parse(`${text}T00:00:00Z`) / dayMs;
  return Number.isInteger(day) && dayText(day) === text ? day : undefined;
}
