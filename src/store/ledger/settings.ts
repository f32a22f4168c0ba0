// How a shop's reports count: for how long a click earns credit, and where its days begin.

import type { CatalogWrite } from "../database/commit.js";
import type { Transaction } from "../database/database.js";
import type { Problem } from "../inputs.js";
import { checkTimeZone, invalid } from "../validation.js";

export interface ReportSettings {
  attributionDays: number;
  timeZone: string;
}

export type ReportSettingsPatch = { [Name in keyof ReportSettings]?: ReportSettings[Name] | null };

export const defaultReportSettings: ReportSettings = { attributionDays: 7, timeZone: "UTC" };
/** For how long pages are logged, which is also the longest that a click can earn credit. */
export const keptDays = 90;

export function readReportSettings(tx: Transaction): Promise<ReportSettings> {
  return tx.ledger.findFirstOrThrow({ select: { attributionDays: true, timeZone: true } });
}

export function checkReportSettings({
  attributionDays: days,
  timeZone,
}: ReportSettingsPatch): Problem | undefined {
  if (days != null && (days < 1 || days > keptDays))
    return invalid(["attributionDays"], `Give 1 to ${keptDays} days.`);
  return timeZone == null ? undefined : checkTimeZone(timeZone);
}

/** A field that the patch lacks stays as it was. False if nothing changed. */
export async function changeReportSettings(
  { tx, log }: CatalogWrite,
  { attributionDays, timeZone }: ReportSettingsPatch,
): Promise<boolean> {
  const data = { attributionDays: attributionDays ?? undefined, timeZone: timeZone ?? undefined };
  const before = await readReportSettings(tx);
  const isSame =
    before.attributionDays === (attributionDays ?? before.attributionDays) &&
    before.timeZone === (timeZone ?? before.timeZone);
  if (isSame) return false;
  await tx.ledger.updateMany({ data });
  log({ touchesConfig: true });
  return true;
}
