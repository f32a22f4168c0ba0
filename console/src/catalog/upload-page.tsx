// Imports a file, after a dry run that shows how it would be read.

import type { ReactNode } from "react";
import { Link } from "wouter";
import type { FileKind } from "../api/upload";
import { optionLabels } from "../api/words";
import type { Scope } from "../generated/graphql";
import { useMay, useSession } from "../session";
import { Field, Form, SelectField, TextField } from "../ui/form";
import { Card, Page } from "../ui/page";
import { Empty, Message, NeedsScope, Notice } from "../ui/states";
import { Report } from "./import-report";
import { sendFile, useUpload } from "./upload-state";

const scopes: Record<FileKind, Scope> = {
  items: "WRITE_CATALOG",
  events: "RECORD_EVENTS",
  users: "WRITE_USERS",
};
const kinds: [FileKind | "", string][] = [
  ["", "Find out from the file"],
  ["items", "Items"],
  ["events", "Events: orders, views, ratings"],
  ["users", "Users"],
];

const optionFields: { name: string; label: string; hint?: string; choices?: string[] }[] = [
  { name: "map", label: optionLabels.map, hint: "As in id=Handle,title=Name" },
  { name: "list", label: optionLabels.list, hint: "A column and its separator, as in Tags=," },
  { name: "skip", label: optionLabels.skip, hint: "A column's name" },
  {
    name: "type",
    label: optionLabels.type,
    hint: "Of every event, as in purchase, or of a column, as in Stock=text",
  },
  {
    name: "dateFormat",
    label: optionLabels["date-format"],
    hint: "Or a pattern",
    choices: ["day-first", "month-first", "spreadsheet"],
  },
  {
    name: "decimal",
    label: optionLabels.decimal,
    hint: "point or comma",
    choices: ["point", "comma"],
  },
  { name: "encoding", label: optionLabels.encoding, choices: ["windows-1252", "utf-16le"] },
  { name: "sheet", label: optionLabels.sheet, hint: "Of a workbook" },
  { name: "format", label: optionLabels.format, choices: ["csv", "json", "jsonl"] },
];

export function UploadPage(): ReactNode {
  const { key, scopes: held } = useSession();
  const { file, kind, options, progress, outcome } = useUpload();
  const mayImport = useMay(scopes[kind ?? "items"]);
  const mayPreview = Object.values(scopes).some((scope) => held.includes(scope)) || mayImport;
  const preview = (): Promise<void> => sendFile(key, true);
  const error = outcome && "error" in outcome ? outcome.error : undefined;
  return (
    <Page title="Upload a file" lead={<Link href="/catalog">The whole catalog</Link>}>
      <div className="columns aside">
        <Card title="File">
          <Form onSubmit={preview}>
            <fieldset className="stack" disabled={progress !== undefined || !mayPreview}>
              <Field
                label="Choose a file"
                mistake={file ? undefined : "There is none yet."}
                hint="CSV, TSV, JSON, Parquet or xlsx, gzipped or not. Shopify's and WooCommerce's exports work as they are."
              >
                {(control) => (
                  <input
                    {...control}
                    type="file"
                    // A browser says nothing if the same file is chosen again, as it is once it has been mended.
                    onClick={({ currentTarget }) => {
                      currentTarget.value = "";
                    }}
                    onChange={({ target }) => {
                      const [next] = target.files ?? [];
                      if (!next) return;
                      const isSame = next.name === file?.name;
                      useUpload.setState(
                        isSame
                          ? { file: next }
                          : { file: next, kind: undefined, isKindChosen: false, options: {} },
                      );
                      void preview();
                    }}
                  />
                )}
              </Field>
              <SelectField
                label="It holds"
                value={kind ?? ""}
                options={kinds}
                onChange={(next) =>
                  useUpload.setState({
                    kind: next || undefined,
                    isKindChosen: next !== "",
                    outcome: undefined,
                  })
                }
              />
              <details open={error?.includes("--") || Object.keys(options).length > 0}>
                <summary>Options</summary>
                <div className="stack">
                  {optionFields.map(({ name, choices, ...words }) => (
                    <TextField
                      key={name}
                      {...words}
                      suggestions={choices}
                      value={options[name] ?? ""}
                      onChange={(text) =>
                        // An error stays, since it says what to type here.
                        useUpload.setState({
                          options: { ...options, [name]: text },
                          outcome: error ? outcome : undefined,
                        })
                      }
                    />
                  ))}
                </div>
              </details>
              <NeedsScope scope={scopes[kind ?? "items"]} to={`import ${kind ?? "items"}`} />
              <button type="submit">Preview</button>
            </fieldset>
          </Form>
        </Card>
        <Card title="How it is read" lead={file?.name}>
          {progress ? (
            <label className="field">
              {progress.stage}… Keep this tab open.
              <progress value={progress.total ? progress.done / progress.total : undefined} />
            </label>
          ) : error ? (
            <Notice tone="bad">
              <Message of={error} />
            </Notice>
          ) : outcome && "report" in outcome && kind && file ? (
            <Report
              {...outcome}
              kind={kind}
              fileName={file.name}
              onConfirm={mayImport ? () => sendFile(key, false) : undefined}
            />
          ) : (
            <Empty>
              {file ? "Press Preview." : "Choose a file."} Nothing is stored until you confirm.
            </Empty>
          )}
        </Card>
      </div>
    </Page>
  );
}
