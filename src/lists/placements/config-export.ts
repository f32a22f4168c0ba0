// Writes a shop's configuration as a document.

import { readLists } from "../../store/catalog/set-entries.js";
import { definitionShape, withoutNulls } from "../../store/config/placement-definition.js";
import { listPlacements } from "../../store/config/placements.js";
import type { Database } from "../../store/database/database.js";
import { configFormat } from "./config-shape.js";

/** In a fixed order and without defaults, so that two of them can be compared line by line. */
export function exportConfig(db: Database): Promise<object> {
  const byName = <Row>(
    rows: Row[],
    nameOf: (row: Row) => string,
    entryOf: (row: Row, at: number) => unknown,
  ): object =>
    Object.fromEntries(
      rows
        .map((row, at) => [nameOf(row), entryOf(row, at)] as const)
        .sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  return db.prisma.$transaction(
    async (tx) => {
      const sets = await tx.constraintSet.findMany();
      const lists = await readLists(
        tx,
        sets.map(({ id }) => ({ setId: id })),
      );
      const listed = (all: string[]): string[] | null => (all.length > 0 ? all.toSorted() : null);
      return {
        format: configFormat,
        constraintSets: byName(
          sets,
          ({ id }) => id,
          ({ description, rule, enforced }, at) =>
            withoutNulls({
              description,
              rule,
              enforced: enforced || null,
              include: listed(lists[at].included),
              exclude: listed(lists[at].excluded),
            }),
        ),
        placements: byName(
          await listPlacements(tx),
          ({ id }) => id,
          ({ definition }) => definitionShape.parse(definition),
        ),
        eventTypes: byName(
          await tx.eventType.findMany(),
          ({ name }) => name,
          ({ name, ...type }) => type,
        ),
        privateAttributes: (await tx.privateAttribute.findMany()).map(({ name }) => name).sort(),
      };
    },
    { isolationLevel: "RepeatableRead" },
  );
}
