// What the lists of one placement, or of the whole shop, led to over some days.

import { once } from "es-toolkit/function";
import { InputError } from "../../errors.js";
import type { Database } from "../../store/database/database.js";
import { Calendar, dayInText, dayText } from "../../store/ledger/days.js";
import {
  type EarningRange,
  type EarningTable,
  type Figures,
  sumByDay,
  sumByKey,
  wholeShop,
} from "../../store/ledger/earnings.js";
import { type SourceName, sourceNamed } from "../../store/ledger/pages.js";
import { type ReportSettings, readReportSettings } from "../../store/ledger/settings.js";

export interface EarningsRequest {
  placement?: string | null;
  /** Days such as 2024-01-31, both included. */
  from?: string | null;
  to?: string | null;
  /** How many days up to `to`, if there is no `from`. */
  days?: number | null;
}

export interface Takings extends Figures {
  /** Of all purchases in the shop, whatever led to them. */
  shopRevenue: number;
  revenueShare: number | null;
}

type Slice = Omit<Figures, "lists"> & { shown: number };

/** Each table is read only if it is asked for. */
export interface Earnings extends ReportSettings {
  from: string;
  to: string;
  total(): Promise<Takings>;
  days(): Promise<(Takings & { day: string })[]>;
  placements(): Promise<(Takings & { placement: string | null })[]>;
  positions(): Promise<(Slice & { position: number })[]>;
  sources(): Promise<(Slice & { source: SourceName })[]>;
  /** By their numbers. */
  items(first: number): Promise<{ item: number; conversions: number; revenue: number }[]>;
}

const [usualDays, mostDays] = [30, 3_660];
const nothing: Figures = { lists: 0, clicks: 0, conversions: 0, revenue: 0 };

export async function earningsOf(db: Database, request: EarningsRequest): Promise<Earnings> {
  const settings = await readReportSettings(db.prisma);
  const { firstDay, lastDay } = daysOf(request, new Calendar(settings.timeZone).dayOf(db.clock()));
  const { placement } = request;
  const range = (table: EarningTable, scope = placement ?? wholeShop): EarningRange => ({
    scope,
    table,
    firstDay,
    lastDay,
  });
  const byDay = async (of: EarningRange): Promise<Map<number, Figures>> =>
    new Map((await sumByDay(db, of)).map(({ day, ...figures }) => [day, figures]));

  const days = once(async () => {
    const [own, sales] = await Promise.all([
      byDay(range("total")),
      byDay(range("sales", wholeShop)),
    ]);
    return Array.from({ length: lastDay - firstDay + 1 }, (_, at) => ({
      day: dayText(firstDay + at),
      ...takingsOf(own.get(firstDay + at) ?? nothing, sales.get(firstDay + at)?.revenue ?? 0),
    }));
  });
  const total = once(async () => {
    const all = await days();
    const sumOf = (name: keyof Figures | "shopRevenue"): number =>
      Number(all.reduce((sum, day) => sum + day[name], 0).toPrecision(14));
    const [lists, clicks, conversions] = [sumOf("lists"), sumOf("clicks"), sumOf("conversions")];
    return takingsOf(
      { lists, clicks, conversions, revenue: sumOf("revenue") },
      sumOf("shopRevenue"),
    );
  });
  const slicesOf = async (table: EarningTable): Promise<(Slice & { key: string })[]> =>
    (await sumByKey(db, range(table))).map(({ lists, ...rest }) => ({ ...rest, shown: lists }));

  return {
    ...settings,
    from: dayText(firstDay),
    to: dayText(lastDay),
    total,
    days,
    async placements(): ReturnType<Earnings["placements"]> {
      const [{ shopRevenue }, rows] = await Promise.all([
        total(),
        sumByKey(db, range("placement", wholeShop)),
      ]);
      return rows
        .filter(({ key }) => placement == null || key === placement)
        .map(({ key, ...figures }) => ({
          placement: key || null,
          ...takingsOf(figures, shopRevenue),
        }));
    },
    positions: async () =>
      (await slicesOf("position"))
        .map(({ key, ...slice }) => ({ position: Number(key), ...slice }))
        .sort((a, b) => a.position - b.position),
    sources: async () =>
      (await slicesOf("source")).map(({ key, ...slice }) => ({
        source: sourceNamed(key),
        ...slice,
      })),
    items: async (first) =>
      (await sumByKey(db, range("item"), first)).map(({ key, conversions, revenue }) => ({
        item: Number(key),
        conversions,
        revenue,
      })),
  };
}

function takingsOf(figures: Figures, shopRevenue: number): Takings {
  return {
    ...figures,
    shopRevenue,
    revenueShare: shopRevenue > 0 ? figures.revenue / shopRevenue : null,
  };
}

function daysOf(
  { from, to, days }: EarningsRequest,
  today: number,
): { firstDay: number; lastDay: number } {
  const read = (name: string, text: string): number => {
    const day = dayInText(text.trim());
    if (day === undefined)
      throw new InputError(`${name} is "${text}". Give a day such as 2024-01-31.`);
    return day;
  };
  if (from != null && days != null) throw new InputError("Give from or days, and not both.");
  if (days != null && days < 1) throw new InputError(`days is ${days}. Give 1 to ${mostDays}.`);
  const lastDay = to == null ? today : read("to", to);
  const firstDay = from == null ? lastDay - (days ?? usualDays) + 1 : read("from", from);
  if (firstDay > lastDay)
    throw new InputError(
      `The period starts on ${dayText(firstDay)}, after its end on ${dayText(lastDay)}.`,
    );
  if (lastDay - firstDay >= mostDays)
    throw new InputError(
      `The period has ${lastDay - firstDay + 1} days. Ask for up to ${mostDays} at a time.`,
    );
  return { firstDay, lastDay };
}
