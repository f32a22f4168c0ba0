// A set's definition and its members, beside a list from inside it.

import type { ReactNode } from "react";
import { pathOf } from "../address";
import { ruleMistakeOf } from "../api/client";
import { useChange } from "../api/use-change";
import { usePreview } from "../api/use-preview";
import { graphql } from "../generated";
import type { SavedSetFragment } from "../generated/graphql";
import { RuleEditor } from "../rules/rule-editor";
import { DraftList } from "../try/draft-list";
import { CheckField, TextField } from "../ui/form";
import { Card } from "../ui/page";
import { DraftForm } from "../versions/draft-form";
import { type Saved, useDraft } from "../versions/drafts";
import { type Definition, inputOf, parts, tidy } from "./definition";
import { previewQuery, SetPreview, warningsOf } from "./set-preview";

const saving = graphql(`
  mutation SaveSet($id: ID!, $input: ConstraintSetInput!, $expectedVersion: Int!) {
    result: upsertConstraintSet(id: $id, input: $input, expectedVersion: $expectedVersion) {
      constraintSet { version description rule enforced }
      userErrors { message }
    }
  }
`);

/** No stored set is taken for a new one that is being given its ID. */
const idOfNew = "this new set";

function savedOf(set: Definition & { version: number }): Saved<Definition> {
  return { version: set.version, value: tidy(set) };
}

/** `savedId` is missing for a new one, and `saved` also for one that was deleted meanwhile. */
export function SetEditor({
  savedId,
  saved,
}: {
  savedId?: string;
  saved?: SavedSetFragment;
}): ReactNode {
  const draft = useDraft<Definition>({
    path: savedId === undefined ? "/new-set" : pathOf("sets", savedId),
    title: savedId === undefined ? "A new set" : `Set ${savedId}`,
    saved: saved && savedOf(saved),
    blank: {},
    tidy: (value) => [tidy(value), savedId ?? value.id?.trim() ?? ""],
  });
  const { value, edit, isChanged } = draft;
  const id = savedId ?? value.id?.trim() ?? "";
  const save = useChange(saving);
  const { rule, enforced } = inputOf(value);
  // A rule that is saved stays valid, even if it was written ahead of its attributes.
  const isSavedRule = saved !== undefined && rule === saved.rule;
  const tried = { id: savedId ?? idOfNew, input: isSavedRule ? { enforced } : { rule, enforced } };
  const preview = usePreview(previewQuery, tried, (data) =>
    saved || isChanged ? warningsOf(data) : [],
  );
  const mistake = ruleMistakeOf(preview.query.error);

  async function write(): Promise<Saved<Definition> | undefined> {
    const result = await save.run({
      id,
      input: inputOf(value),
      expectedVersion: draft.current.version,
    });
    return result?.constraintSet ? savedOf(result.constraintSet) : undefined;
  }

  return (
    <div className="columns beside">
      <div className="stack loose">
        <Card title="Definition">
          <DraftForm
            noun="set"
            draft={draft}
            parts={parts}
            tidy={tidy}
            revision={saved?.history.nodes[0]}
            nextPath={savedId === undefined ? pathOf("sets", id) : undefined}
            scope={value.enforced || saved?.enforced ? "WRITE_ENFORCED" : "WRITE_CONSTRAINTS"}
            preview={preview}
            change={save}
            write={write}
          >
            {savedId === undefined && (
              <TextField
                label="ID"
                required
                readOnly={save.isRunning}
                value={value.id ?? ""}
                onChange={(next) => edit({ id: next })}
                hint="Requests and placements name the set by it, such as in-stock."
              />
            )}
            <RuleEditor
              value={value.rule ?? ""}
              onChange={(text) => edit({ rule: text })}
              mistake={mistake}
            />
            <TextField
              label="Description"
              value={value.description ?? ""}
              onChange={(description) => edit({ description })}
            />
            <CheckField
              label="Enforced"
              hint="Every recommendation then comes from this set, whatever the request asks."
              value={value.enforced ?? false}
              onChange={(isOn) => edit({ enforced: isOn })}
            />
          </DraftForm>
        </Card>
        <SetPreview query={preview.query} showsChanges={saved !== undefined && isChanged} />
      </div>
      <DraftList
        saved={saved && { sets: [saved.id] }}
        drafted={
          saved && !isChanged
            ? undefined
            : mistake || (!saved && !rule)
              ? "Write a rule that can be read to see this list."
              : { sets: [tried.id], draft: { constraintSets: [tried] } }
        }
      />
    </div>
  );
}
