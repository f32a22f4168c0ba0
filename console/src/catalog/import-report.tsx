// What an import did or would do: first the rows that need a look, and then how each column is read.

import { stringify } from "csv-stringify/browser/esm/sync";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { FileKind, ImportReport, RowList } from "../api/upload";
import { inStaffWords } from "../api/words";
import { saveCsv } from "../ui/download";
import { figure, some } from "../ui/format";
import { Table } from "../ui/page";
import { Message, Notice, Warnings } from "../ui/states";
import { ImportNotes } from "./import-notes";

interface ReportProps {
  report: ImportReport;
  kind: FileKind;
  fileName: string;
  isDryRun: boolean;
  onConfirm?(): void;
}

const rowsShown = 10;

export function Report({ report, kind, fileName, isDryRun, onConfirm }: ReportProps): ReactNode {
  const { system, columns, eventType, notes, summary } = report;
  const { count, changed, variants = 0, corrected = 0 } = summary;
  const what = `${some(count - variants, kind.slice(0, -1))}${variants > 0 ? ` and ${some(variants, "variant")}` : ""}`;
  return (
    <>
      <Faults report={report} fileName={fileName} />
      {isDryRun && <Warnings of={doubtsAbout(report, kind)} />}
      <Notice tone={isDryRun ? "plain" : "good"}>
        {isDryRun ? "The file has" : "Imported"} {what}: {figure(changed + corrected)} new or
        changed. {system && `Read as ${system}. `}
        {eventType && `Every event has the type “${eventType}”. `}
        {!isDryRun && <Link href="/">See what comes next.</Link>}
      </Notice>
      <ImportNotes {...summary} />
      <Warnings of={notes} />
      {isDryRun && onConfirm && (
        <div>
          <button type="button" className="primary" onClick={onConfirm}>
            Import {what}
          </button>
        </div>
      )}
      <Table label="Columns" columns={["Column", "Becomes", "Type"]}>
        {columns.map(({ column, target, type, note }) => (
          <tr key={`${column} ${target}`}>
            <th scope="row">{column}</th>
            <td>{target ? <code>{target}</code> : <small>Ignored</small>}</td>
            <td>
              {type ?? (target && "field")} {note && <small>{inStaffWords(note).text}</small>}
            </td>
          </tr>
        ))}
      </Table>
    </>
  );
}

function doubtsAbout({ columns }: ImportReport, kind: FileKind): string[] {
  const doubts = columns.flatMap(({ column, type, note }) =>
    type === "text" && note && /is not a (number|date)$/.test(note)
      ? `The column “${column}” is read as text, since ${note}. A rule could then not compare it with < or >. Mend that cell, or add --type ${column}=${note.endsWith("date") ? "date-time" : "number"} to leave out such rows.`
      : [],
  );
  if (kind === "items" && !columns.some(({ target }) => target === "title"))
    doubts.push(
      "No column is a title, so an item that is new gets none. If these are customers, choose Users under “It holds”.",
    );
  return doubts;
}

function Faults({ report, fileName }: Pick<ReportProps, "report" | "fileName">): ReactNode {
  const { badRows, disagreements = { count: 0, listed: [] } } = report;
  const total = badRows.count + disagreements.count;
  if (total === 0) return null;
  const listedCount = badRows.listed.length + disagreements.listed.length;
  function download(): void {
    const rowsOf = ({ listed }: RowList, outcome: string): [number, ...string[]][] =>
      listed.map(({ line, message, excerpt = "" }) => [
        line,
        outcome,
        inStaffWords(message).text,
        excerpt,
      ]);
    const rows = [...rowsOf(badRows, "Left out"), ...rowsOf(disagreements, "Overruled")].sort(
      (a, b) => a[0] - b[0],
    );
    const text = stringify([["Line", "Outcome", "Cause", "Row"], ...rows], {
      escape_formulas: true,
    });
    saveCsv(`${fileName.replace(/\.[^.]*$/, "")}-problems.csv`, text);
  }
  return (
    <Notice tone="warn">
      <div className="stack tight">
        <FirstRows rows={badRows} heading={`${some(badRows.count, "bad row")}, left out`} />
        <FirstRows
          rows={disagreements}
          heading={`${some(disagreements.count, "row")} with an earlier row's ID and other values`}
        />
        <div className="row">
          <button type="button" onClick={download}>
            Download {listedCount < total ? "the first" : "all"} {figure(listedCount)}
          </button>
          Mend them in your file, and choose it again. Rows that are stored already change nothing.
        </div>
      </div>
    </Notice>
  );
}

function FirstRows({
  rows: { count, listed },
  heading,
}: {
  rows: RowList;
  heading: string;
}): ReactNode {
  if (count === 0) return null;
  return (
    <div>
      <strong>{heading}</strong>
      <ul>
        {listed.slice(0, rowsShown).map(({ line, message }) => (
          <li key={`${line} ${message}`}>
            Line {line}: <Message of={message} />
          </li>
        ))}
        {count > rowsShown && <li>And {figure(count - rowsShown)} more.</li>}
      </ul>
    </div>
  );
}
