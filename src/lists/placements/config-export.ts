// Writes a shop's configuration as a document.

import { isDeepStrictEqual } from "node:util";
import { readLists } from "../../store/catalog/set-entries.js";
import { definitionShape, withoutNulls } from "../../store/config/placement-definition.js";
import { listPlacements } from "../../store/config/placements.js";
import type { Database, Transaction } from "../../store/database/database.js";
import { defaultReportSettings, readReportSettings } from "../../store/ledger/settings.js";
import { configFormat } from "./config-shape.js";

/** In a fixed order and without defaults, so that two of them can be compared line by line. */
export function exportConfig(db: Database): Promise<object> {
  return db.prisma.$transaction(readConfig, { isolationLevel: "RepeatableRead" });
}

async function readConfig(tx: Transaction): Promise<object> {
  const sets = await tx.constraintSet.findMany();
  const setKeys = sets.map(({ id }) => ({ setId: id }));
  const lists = await readLists(tx, setKeys);
  const placements = await listPlacements(tx);
  const eventTypes = await tx.eventType.findMany();
  const reports = await readReportSettings(tx);
  const listed = (all: string[]): string[] | null => (all.length > 0 ? all.toSorted() : null);
  return {
    format: configFormat,
    constraintSets: byName(
      sets.map(({ id, description, rule, enforced }, at) => {
        const [include, exclude] = [listed(lists[at].included), listed(lists[at].excluded)];
        return [
          id,
          withoutNulls({ description, rule, enforced: enforced || null, include, exclude }),
        ];
      }),
    ),
    placements: byName(
      placements.map(({ id, definition }) => [id, definitionShape.parse(definition)]),
    ),
    eventTypes: byName(eventTypes.map(({ name, ...type }) => [name, type])),
    privateAttributes: (await tx.privateAttribute.findMany()).map(({ name }) => name).sort(),
    ...(!isDeepStrictEqual(reports, defaultReportSettings) && { reports }),
  };
}

function byName(entries: [name: string, value: unknown][]): object {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}
