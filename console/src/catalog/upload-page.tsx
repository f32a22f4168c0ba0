// Imports a file, after a dry run that shows how it would be read.

import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { messageOf } from "../api/client";
import { type FileKind, type ImportReport, type Progress, upload } from "../api/upload";
import type { Scope } from "../generated/graphql";
import { useMay, useSession } from "../session";
import { Field, Form, SelectField, TextField } from "../ui/form";
import { figure, some } from "../ui/format";
import { Card, Page, Table } from "../ui/page";
import { Empty, NeedsScope, Notice } from "../ui/states";
import { ImportNotes } from "./import-notes";

const scopes: Record<FileKind, Scope> = {
  items: "WRITE_CATALOG",
  events: "RECORD_EVENTS",
  users: "WRITE_USERS",
};
const kinds: [FileKind, string][] = [
  ["items", "Items"],
  ["events", "Events: views, purchases, ratings"],
  ["users", "Users"],
];

/** Labelled as on the command line, since the server's messages name the flags. */
const flags = [
  { name: "map", label: "--map", hint: "Which column is which, as in id=Handle,title=Name" },
  { name: "list", label: "--list", hint: "A column of lists and its separator, as in Tags=," },
  { name: "skip", label: "--skip", hint: "A column to leave alone" },
  {
    name: "type",
    label: "--type",
    hint: "Of every event, as in purchase, or of a column, as in Stock=text",
  },
  { name: "dateFormat", label: "--date-format", hint: "day-first, month-first or a pattern" },
  { name: "decimal", label: "--decimal", hint: "point or comma" },
  { name: "encoding", label: "--encoding", hint: "Such as windows-1252" },
  { name: "sheet", label: "--sheet", hint: "A workbook's sheet" },
];

interface Choice {
  kind: FileKind;
  file?: File;
  options: Record<string, string>;
}

type Outcome =
  { progress: Progress } | { error: string } | { report: ImportReport; isDryRun: boolean };

export function UploadPage(): ReactNode {
  const { key } = useSession();
  const [choice, setChoice] = useState<Choice>({ kind: "items", options: {} });
  const [outcome, setOutcome] = useState<Outcome>();
  const { kind, file, options } = choice;
  const isBusy = outcome !== undefined && "progress" in outcome;
  const mayImport = useMay(scopes[kind]);
  const choose = (change: Partial<Choice>): void => {
    setChoice({ ...choice, ...change });
    setOutcome(undefined);
  };
  async function send(isDryRun: boolean): Promise<void> {
    if (!file) return;
    const onProgress = (progress: Progress): void => setOutcome({ progress });
    onProgress({ stage: "Uploading", done: 0, total: 0 });
    try {
      setOutcome({
        isDryRun,
        report: await upload({
          key,
          kind,
          file,
          onProgress,
          options: { ...options, dryRun: String(isDryRun) },
        }),
      });
    } catch (error) {
      setOutcome({ error: messageOf(error) });
    }
  }

  return (
    <Page title="Upload a file" lead={<Link href="/catalog">The whole catalog</Link>}>
      <div className="columns aside">
        <Card title="File">
          <Form onSubmit={() => send(true)}>
            <fieldset className="stack" disabled={isBusy}>
              <SelectField
                label="It holds"
                value={kind}
                options={kinds}
                onChange={(next) => choose({ kind: next })}
              />
              <Field
                label="Choose a file"
                hint="CSV, TSV, JSON, Parquet or xlsx, gzipped or not. Shopify's and WooCommerce's exports work as they are."
              >
                {(link) => (
                  <input
                    {...link}
                    type="file"
                    required
                    onChange={({ target }) => choose({ file: target.files?.[0] })}
                  />
                )}
              </Field>
              <details>
                <summary>Options</summary>
                <div className="stack">
                  {flags.map(({ name, ...words }) => (
                    <TextField
                      key={name}
                      {...words}
                      value={options[name] ?? ""}
                      onChange={(text) => choose({ options: { ...options, [name]: text } })}
                    />
                  ))}
                </div>
              </details>
              <NeedsScope scope={scopes[kind]} to={`import ${kind}`} />
              <button type="submit" disabled={!mayImport}>
                Preview
              </button>
            </fieldset>
          </Form>
        </Card>
        <Card title="How it is read">
          {!outcome ? (
            <Empty>Choose a file and press Preview. Nothing is stored until you confirm.</Empty>
          ) : "progress" in outcome ? (
            <label className="field">
              {outcome.progress.stage}… Keep this tab open.
              <progress
                value={
                  outcome.progress.total
                    ? outcome.progress.done / outcome.progress.total
                    : undefined
                }
              />
            </label>
          ) : "error" in outcome ? (
            <Notice tone="bad">
              {outcome.error} {outcome.error.includes("--") && "Flags are under Options."}
            </Notice>
          ) : (
            <Report {...outcome} kind={kind} onConfirm={() => send(false)} />
          )}
        </Card>
      </div>
    </Page>
  );
}

function Report({
  report,
  kind,
  isDryRun,
  onConfirm,
}: {
  report: ImportReport;
  kind: FileKind;
  isDryRun: boolean;
  onConfirm(): void;
}): ReactNode {
  const {
    system,
    columns,
    eventType,
    notes,
    badRows,
    summary: { count, changed, variants = 0, corrected = 0 },
  } = report;
  const what = `${some(count - variants, kind.slice(0, -1))}${variants > 0 ? ` and ${some(variants, "variant")}` : ""}`;
  return (
    <>
      <Notice tone={isDryRun ? "plain" : "good"}>
        {isDryRun ? "The file has" : "Imported"} {what}: {figure(changed + corrected)} new or
        changed. {system && `Read as ${system}. `}
        {eventType && `Every event has the type “${eventType}”. `}
        {!isDryRun &&
          (kind === "events" ? (
            <Link href="/models">Train a model on them.</Link>
          ) : (
            <Link href="/catalog">See the catalog.</Link>
          ))}
      </Notice>
      <ImportNotes {...report.summary} />
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {note}
        </Notice>
      ))}
      <Table label="Columns" columns={["Column", "Becomes", "Type"]}>
        {columns.map(({ column, target, type, note }) => (
          <tr key={`${column} ${target}`}>
            <th scope="row">{column}</th>
            <td>{target ? <code>{target}</code> : <small>Ignored</small>}</td>
            <td>
              {type ?? (target && "field")} {note && <small>{note}</small>}
            </td>
          </tr>
        ))}
      </Table>
      {badRows.count > 0 && (
        <Notice tone="warn">
          {some(badRows.count, "bad row")}, left out. Mend them and upload the file again.
          <ul>
            {badRows.listed.slice(0, 10).map(({ line, message }) => (
              <li key={`${line} ${message}`}>
                Line {line}: {message}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {isDryRun && (
        <div>
          <button type="button" className="primary" onClick={onConfirm}>
            Import {what}
          </button>
        </div>
      )}
    </>
  );
}
