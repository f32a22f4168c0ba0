// Earnings in one table at a time, which can be saved for a spreadsheet.

import { useLazyQuery } from "@apollo/client/react";
import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { pathOf } from "../address";
import { messageOf } from "../api/client";
import { graphql } from "../generated";
import type { EarningsFragment, EarningsTable, RecommendationSource } from "../generated/graphql";
import { saveCsv } from "../ui/download";
import { SelectField } from "../ui/form";
import { figure, money } from "../ui/format";
import { Table } from "../ui/page";
import { Empty, Notice } from "../ui/states";

const csvQuery = graphql(`
  query EarningsCsv($from: String!, $to: String!, $table: EarningsTable!, $id: ID!, $isShop: Boolean!) {
    earnings(from: $from, to: $to) @include(if: $isShop) { csv(table: $table) }
    placement(id: $id) @skip(if: $isShop) { earnings(from: $from, to: $to) { csv(table: $table) } }
  }
`);

const sourceNames: Record<RecommendationSource, string> = {
  MODEL: "The model",
  COUNTS: "Counts of orders and views",
  POPULAR: "Popularity",
  PINNED: "Pins",
  ORDERED: "A fixed order",
};
const figureNames = {
  lists: "Lists",
  shown: "Items shown",
  clicks: "Clicks",
  conversions: "Conversions",
  revenue: "Revenue",
};
type Figure = keyof typeof figureNames;
type Row = Partial<Record<Figure, number>> & { key: string; label?: ReactNode };

const tables: Record<EarningsTable, { name: string; rowsOf(earnings: EarningsFragment): Row[] }> = {
  PLACEMENTS: {
    name: "Placement",
    rowsOf: ({ placements }) =>
      placements.map(({ placement: id, ...row }) => ({
        ...row,
        key: id ?? "",
        label: id == null ? "No placement" : <Link href={pathOf("placements", id)}>{id}</Link>,
      })),
  },
  ITEMS: {
    name: "Item",
    rowsOf: ({ items }) =>
      items.map((row) => ({ ...row, key: row.itemId, label: row.title || row.itemId })),
  },
  POSITIONS: {
    name: "Position",
    rowsOf: ({ positions }) =>
      positions.map((row) => ({
        ...row,
        key: row.position === 50 ? "50 and later" : String(row.position),
      })),
  },
  SOURCES: {
    name: "Source",
    rowsOf: ({ sources }) => sources.map((row) => ({ ...row, key: sourceNames[row.source] })),
  },
  DAYS: {
    name: "Day",
    rowsOf: ({ days }) => days.map((row) => ({ ...row, key: row.day })).reverse(),
  },
};

export function EarningsTables({
  earnings,
  placement,
}: {
  earnings: EarningsFragment;
  placement?: string;
}): ReactNode {
  const isShop = placement === undefined;
  const choices = (Object.keys(tables) as EarningsTable[]).slice(isShop ? 0 : 1);
  const [table, setTable] = useState(choices[0]);
  const [readCsv, reading] = useLazyQuery(csvQuery);
  const { name, rowsOf } = tables[table];
  const rows = rowsOf(earnings);
  const figures = (Object.keys(figureNames) as Figure[]).filter((one) => one in (rows[0] ?? {}));

  async function download(): Promise<void> {
    const { from, to } = earnings;
    const variables = { from, to, table, id: placement ?? "", isShop };
    // A failure is shown below.
    const { data } = await readCsv({ variables }).catch(() => ({ data: undefined }));
    const csv = (data?.earnings ?? data?.placement?.earnings)?.csv;
    if (csv) saveCsv(`${placement ?? "shop"}-by-${name.toLowerCase()}-${from}-${to}.csv`, csv);
  }

  return (
    <>
      <div className="heading">
        <SelectField<EarningsTable>
          label="Earnings by"
          value={table}
          onChange={setTable}
          options={choices.map((choice) => [choice, tables[choice].name])}
        />
        <button type="button" disabled={reading.loading} onClick={download}>
          <Download /> Download as CSV
        </button>
      </div>
      {reading.error && <Notice tone="bad">{messageOf(reading.error)}</Notice>}
      {rows.length === 0 ? (
        <Empty>No list has led to a purchase on these days.</Empty>
      ) : (
        <Table
          label={`Earnings by ${name.toLowerCase()}`}
          columns={[name, ...figures.map((one) => `#${figureNames[one]}`)]}
        >
          {rows.map((row) => (
            <tr key={row.key}>
              <th scope="row">{row.label ?? row.key}</th>
              {figures.map((one) => (
                <td key={one} className="number">
                  {(one === "revenue" ? money : figure)(row[one] ?? 0)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </>
  );
}
