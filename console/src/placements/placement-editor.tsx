// A placement's definition. What the form has no field for is saved as it was.

import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { ArmInput, PlacementInput, PlacementVersionFragment } from "../generated/graphql";
import { useMay } from "../session";
import { DraftList } from "../try/draft-list";
import { Form, NumberField, TextField } from "../ui/form";
import { Conflict } from "../ui/history";
import { Card } from "../ui/page";
import { pathOf } from "../ui/paths";
import { NeedsScope, Notice, Problems } from "../ui/states";
import { LayoutFields } from "./layout-fields";
import { Rows } from "./rows";
import { useConsequences } from "./use-consequences";

const saving = graphql(`
  mutation SavePlacement($id: ID!, $input: PlacementInput!, $expectedVersion: Int!) {
    result: upsertPlacement(id: $id, input: $input, expectedVersion: $expectedVersion) {
      placement { version }
      userErrors { message path }
    }
  }
`);

export function PlacementEditor({
  savedId,
  saved,
}: {
  savedId?: string;
  saved?: PlacementVersionFragment;
}): ReactNode {
  const [id, setId] = useState(savedId ?? "");
  const [edits, setEdits] = useState<{ baseVersion: number; draft: PlacementInput }>();
  const [savedVersion, setSavedVersion] = useState<number>();
  const [, navigate] = useLocation();
  const save = useChange(saving);
  const maySave = useMay("WRITE_CONSTRAINTS");
  const version = saved?.version ?? 0;
  const { baseVersion, draft } = edits ?? {
    baseVersion: version,
    draft: (saved?.definition ?? {}) as PlacementInput,
  };
  const edit = (change: PlacementInput): void =>
    setEdits({ baseVersion, draft: { ...draft, ...change } });
  const resolve = (next?: typeof edits): void => {
    setEdits(next);
    save.dismiss();
  };
  async function submit(): Promise<void> {
    const result = await save.run({ id: id.trim(), input: draft, expectedVersion: baseVersion });
    if (!result) return;
    setEdits(undefined);
    setSavedVersion(result.placement?.version);
    if (!saved) navigate(pathOf("placements", id.trim()));
  }
  const hasConflict = saved !== undefined && baseVersion !== version && !save.isRunning;
  const { endsExperiment, warnings, isKnown } = useConsequences(savedId, edits?.draft);
  const armNames = ((draft.arms ?? []) as ArmInput[]).map(({ name }) => name).filter(Boolean);

  const form = (
    <Card title="Definition">
      <Form className="stack loose" onSubmit={submit}>
        <div className="fields">
          {!saved && (
            <TextField label="ID" required placeholder="home" value={id} onChange={setId} />
          )}
          <TextField
            label="Description"
            value={draft.description ?? ""}
            onChange={(description) => edit({ description: description || null })}
          />
        </div>
        <LayoutFields layout={draft} onChange={edit} />
        <Rows<ArmInput>
          noun="arm"
          title="Experiment"
          lead="Each user stays in one arm. An arm's filter narrows the one above, and its other parts replace those above."
          rows={draft.arms}
          blank={{ name: "", weight: 1 }}
          onChange={(arms) => edit({ arms })}
          below={(arm, change) => (
            <details>
              <summary>What this arm does differently</summary>
              <LayoutFields layout={arm} onChange={change} inherited={draft} />
            </details>
          )}
        >
          {(arm, change) => (
            <>
              <TextField
                label="Name"
                required
                value={arm.name}
                onChange={(name) => change({ name })}
              />
              <NumberField
                label="Weight"
                min={0}
                step="any"
                value={arm.weight}
                onChange={(weight) => change({ weight })}
              />
            </>
          )}
        </Rows>
        {hasConflict ? (
          <Conflict
            theirs={saved}
            onTakeTheirs={() => resolve()}
            onKeepMine={() => resolve({ baseVersion: version, draft })}
          >
            <Definition of={saved} />
          </Conflict>
        ) : (
          <Problems of={save} />
        )}
        {!edits && savedVersion === version && (
          <Notice tone="good">Saved as version {version}. Requests obey it from now on.</Notice>
        )}
        {warnings.map((warning) => (
          <Notice key={warning} tone="warn">
            {warning}
          </Notice>
        ))}
        <NeedsScope scope="WRITE_CONSTRAINTS" to="save placements" />
        <div className="row">
          <button
            type="submit"
            className="primary"
            disabled={!maySave || (saved && !edits) || !isKnown || hasConflict || save.isRunning}
          >
            {endsExperiment ? "Save, and end the experiment" : "Save"}
          </button>
          {saved && edits && (
            <button type="button" onClick={() => resolve()}>
              Discard changes
            </button>
          )}
        </div>
      </Form>
    </Card>
  );
  return (
    <>
      {form}
      {edits && <DraftList placement={savedId} arms={armNames} draft={{ placement: draft }} />}
    </>
  );
}

export function Definition({
  of: { version, definition },
}: {
  of: PlacementVersionFragment;
}): ReactNode {
  return (
    <details>
      <summary>What version {version} says</summary>
      <pre>{JSON.stringify(definition, null, 2)}</pre>
    </details>
  );
}
