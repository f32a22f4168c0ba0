// A set's definition, beside what saving it would do.

import { useQuery } from "@apollo/client/react";
import { type ReactNode, useState } from "react";
import { useLocation } from "wouter";
import { useChange } from "../api/use-change";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { RuleEditor } from "../rules/rule-editor";
import { useMay } from "../session";
import { DraftList } from "../try/draft-list";
import { CheckField, Form, TextField } from "../ui/form";
import { Conflict } from "../ui/history";
import { Card } from "../ui/page";
import { pathOf } from "../ui/paths";
import { NeedsScope, Notice, Problems } from "../ui/states";
import { useSettled } from "../ui/use-settled";
import { dangersOf, previewQuery, SetPreview } from "./set-preview";

const saving = graphql(`
  mutation SaveSet($id: ID!, $input: ConstraintSetInput!, $expectedVersion: Int!) {
    result: upsertConstraintSet(id: $id, input: $input, expectedVersion: $expectedVersion) {
      constraintSet { version }
      userErrors { code message }
    }
  }
`);

interface Draft {
  description: string;
  rule: string;
  enforced: boolean;
}

function draftOf(set?: SavedSetFragment): Draft {
  return {
    description: set?.description ?? "",
    rule: set?.rule ?? "",
    enforced: set?.enforced ?? false,
  };
}

const isSame = (a: Draft, b: Draft): boolean => JSON.stringify(a) === JSON.stringify(b);

export function SetEditor({ saved }: { saved?: SavedSetFragment }): ReactNode {
  const [id, setId] = useState(saved?.id ?? "");
  // `base` is the definition that the edits started from.
  const [edits, setEdits] = useState<{ base: Draft; draft: Draft }>();
  const [savedVersion, setSavedVersion] = useState<number>();
  const [, navigate] = useLocation();
  const save = useChange(saving);
  const current = draftOf(saved);
  const { base, draft } = edits ?? { base: current, draft: current };
  const edit = (change: Partial<Draft>): void => setEdits({ base, draft: { ...draft, ...change } });
  const isChanged = !saved || !isSame(draft, current);
  const hasConflict = isChanged && !isSame(base, current);
  const scope = draft.enforced || current.enforced ? "WRITE_ENFORCED" : "WRITE_CONSTRAINTS";
  const maySave = useMay(scope);

  const rule = useSettled(draft.rule);
  const tried = { rule: rule.trim() ? rule : null, enforced: draft.enforced };
  const preview = useQuery(previewQuery, { variables: { id: saved?.id ?? "", input: tried } });
  const triedId = id.trim() || "new-set";
  const isPreviewed = rule === draft.rule && !preview.loading && !preview.error;
  const dangers = isChanged && (edits || id) && preview.data ? dangersOf(preview.data) : [];

  async function submit(): Promise<void> {
    const input = {
      description: draft.description || null,
      rule: draft.rule.trim() ? draft.rule : null,
      enforced: draft.enforced,
    };
    const result = await save.run({ id: id.trim(), input, expectedVersion: saved?.version ?? 0 });
    if (!result) return;
    setEdits(undefined);
    setSavedVersion(result.constraintSet?.version);
    if (!saved) navigate(pathOf("sets", id.trim()));
  }
  const resolve = (next?: typeof edits): void => {
    setEdits(next);
    save.dismiss();
  };

  return (
    <div className="columns">
      <Card title="Definition">
        <Form onSubmit={submit}>
          {!saved && (
            <TextField
              label="ID"
              required
              value={id}
              onChange={setId}
              hint="Requests and placements name the set by it, such as in-stock."
            />
          )}
          <RuleEditor
            value={draft.rule}
            onChange={(text) => edit({ rule: text })}
            error={preview.error}
          />
          <TextField
            label="Description"
            value={draft.description}
            onChange={(description) => edit({ description })}
          />
          <CheckField
            label="Enforced"
            hint="Every recommendation then comes from this set, whatever the request asks."
            value={draft.enforced}
            onChange={(enforced) => edit({ enforced })}
          />
          {dangers.map((danger) => (
            <Notice key={danger} tone="warn">
              {danger}
            </Notice>
          ))}
          {saved && hasConflict ? (
            <Conflict
              theirs={saved.history.nodes[0]}
              onTakeTheirs={() => resolve()}
              onKeepMine={() => resolve({ base: current, draft })}
            >
              <code>{saved.rule ?? "No rule"}</code>
              <span>
                {saved.description} {saved.enforced && "(enforced)"}
              </span>
            </Conflict>
          ) : (
            <Problems of={save} />
          )}
          {!isChanged && savedVersion === saved?.version && (
            <Notice tone="good">
              Saved as version {savedVersion}. Requests obey it from now on.
            </Notice>
          )}
          <NeedsScope scope={scope} to="save this set" />
          <div className="row">
            <button
              type="submit"
              className="primary"
              disabled={!maySave || !isChanged || !isPreviewed || hasConflict || save.isRunning}
            >
              {dangers.length > 0 ? "Save anyway" : "Save"}
            </button>
            {saved && isChanged && (
              <button type="button" onClick={() => resolve()}>
                Discard changes
              </button>
            )}
          </div>
        </Form>
      </Card>
      <SetPreview query={preview} showsChanges={saved !== undefined && isChanged} />
      {edits && isChanged && !preview.error && (
        <DraftList sets={[triedId]} draft={{ constraintSets: [{ id: triedId, input: tried }] }} />
      )}
    </div>
  );
}
