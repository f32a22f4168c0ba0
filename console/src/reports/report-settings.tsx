// Changes how reports count.

import { type ReactNode, useState } from "react";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import { useMay } from "../session";
import { Dialog } from "../ui/dialog";
import { Form, SelectField } from "../ui/form";
import { NumberField } from "../ui/number-field";
import { Problems } from "../ui/states";

const saving = graphql(`
  mutation SaveReportSettings($input: ReportSettingsInput!) {
    result: setReportSettings(input: $input) { userErrors { message } }
  }
`);

interface Settings {
  attributionDays: number;
  timeZone: string;
}

export function ReportSettingsButton({ saved }: { saved: Settings }): ReactNode {
  const [draft, setDraft] = useState<Settings>();
  const save = useChange(saving);
  const close = (): void => {
    setDraft(undefined);
    save.dismiss();
  };
  if (!useMay("ADMIN")) return null;
  const zones = new Set(["UTC", saved.timeZone, ...Intl.supportedValuesOf("timeZone")]);
  return (
    <>
      <button type="button" className="link" onClick={() => setDraft(saved)}>
        Change how reports count
      </button>
      {draft && (
        <Dialog title="How reports count" onClose={close}>
          <Form
            onSubmit={async () => {
              // What was typed meanwhile stays in the dialog.
              if (await save.run({ input: draft }))
                setDraft((now) => (now === draft ? undefined : now));
            }}
          >
            <NumberField
              label="Days from a click to a purchase"
              hint="Past purchases are credited again by the new number."
              min={1}
              max={90}
              isWhole
              value={draft.attributionDays}
              onChange={(attributionDays) => setDraft({ ...draft, attributionDays })}
            />
            <SelectField
              label="Time zone"
              hint="Where the shop's days begin."
              value={draft.timeZone}
              onChange={(timeZone) => setDraft({ ...draft, timeZone })}
              options={Array.from(zones, (zone) => [zone, zone])}
            />
            <Problems of={save} />
            <div className="row end">
              <button type="submit" className="primary" aria-busy={save.isRunning}>
                Save
              </button>
            </div>
          </Form>
        </Dialog>
      )}
    </>
  );
}
