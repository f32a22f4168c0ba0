// A placement's definition, beside its list. What the form has no field for is saved as it was.

import { sumBy } from "es-toolkit/math";
import type { ReactNode } from "react";
import { pathOf } from "../address";
import { useChange } from "../api/use-change";
import { usePreview } from "../api/use-preview";
import { graphql } from "../generated";
import type { PlacementConsequencesQuery, PlacementVersionFragment } from "../generated/graphql";
import { DraftList, type Side } from "../try/draft-list";
import { TextField } from "../ui/form";
import { percent } from "../ui/format";
import { NumberField } from "../ui/number-field";
import { Card } from "../ui/page";
import { DraftForm } from "../versions/draft-form";
import { type Saved, useDraft } from "../versions/drafts";
import { type Arm, type Definition, inputOf, isComplete, parts, tidy } from "./definition";
import { LayoutFields } from "./layout-fields";
import { Rows } from "./rows";

const saving = graphql(`
  mutation SavePlacement($id: ID!, $input: PlacementInput!, $expectedVersion: Int!) {
    result: upsertPlacement(id: $id, input: $input, expectedVersion: $expectedVersion) {
      placement { history(first: 1) { nodes { version definition } } }
      userErrors { message path }
    }
  }
`);
export const consequencesQuery = graphql(`
  query PlacementConsequences($id: ID!, $input: PlacementInput, $version: Int) {
    preview: previewPlacement(id: $id, input: $input, version: $version) {
      endsExperiment warnings doubts
      userErrors { code message path }
    }
  }
`);

export function warningsOf({ preview }: PlacementConsequencesQuery): string[] {
  return [...preview.warnings, ...preview.doubts];
}

function savedOf({
  version,
  definition,
}: Pick<PlacementVersionFragment, "version" | "definition">): Saved<Definition> {
  return { version, value: definition as Definition };
}

/** `savedId` is missing for a new one, and `saved` also for one that was deleted meanwhile. */
export function PlacementEditor({
  savedId,
  saved,
}: {
  savedId?: string;
  saved?: PlacementVersionFragment;
}): ReactNode {
  const draft = useDraft<Definition>({
    path: savedId === undefined ? "/new-placement" : pathOf("placements", savedId),
    title: savedId === undefined ? "A new placement" : `Placement ${savedId}`,
    saved: saved && savedOf(saved),
    blank: {},
    tidy: (value) => tidy(savedId === undefined ? value : { ...value, id: undefined }),
  });
  const { value, edit } = draft;
  const id = savedId ?? value.id?.trim() ?? "";
  const save = useChange(saving);
  const input = isComplete(value) ? inputOf(value) : undefined;
  // A new one is tried under no stored ID, whose experiment it could never end.
  const preview = usePreview(
    consequencesQuery,
    input && { id: savedId ?? "a new placement", input },
    warningsOf,
  );
  const problems = preview.data?.preview.userErrors ?? [];
  const mistakeAt = (path: string): string | undefined =>
    problems.find((one) => one.code === "INVALID_RULE" && one.path.slice(1).join(".") === path)
      ?.message;

  async function write(): Promise<Saved<Definition> | undefined> {
    const result = await save.run({
      id,
      input: inputOf(value),
      expectedVersion: draft.current.version,
    });
    const [revision] = result?.placement?.history.nodes ?? [];
    return revision && savedOf(revision);
  }
  const sideOf = ({ arms }: Definition): Side => ({
    placement: saved && savedId,
    arms: arms?.map(({ name }) => name).filter(Boolean),
  });
  const totalWeight = sumBy(value.arms ?? [], ({ weight }) => weight || 0);

  return (
    <div className="columns beside">
      <Card title="Definition">
        <DraftForm
          noun="placement"
          draft={draft}
          parts={parts}
          tidy={tidy}
          revision={saved}
          nextPath={savedId === undefined ? pathOf("placements", id) : undefined}
          scope="WRITE_CONSTRAINTS"
          preview={preview}
          saveLabel={
            preview.data?.preview.endsExperiment ? "Save, and end the experiment" : undefined
          }
          change={save}
          write={write}
        >
          <div className="fields">
            {savedId === undefined && (
              <TextField
                label="ID"
                required
                placeholder="home"
                readOnly={save.isRunning}
                value={value.id ?? ""}
                onChange={(next) => edit({ id: next })}
              />
            )}
            <TextField
              label="Description"
              value={value.description ?? ""}
              onChange={(description) => edit({ description })}
            />
          </div>
          <LayoutFields layout={value} mistakeAt={mistakeAt} onChange={edit} />
          <Rows<Arm>
            noun="arm"
            title="Experiment"
            lead="Each user stays in one arm. An arm's filter narrows the one above, and its other parts replace those above."
            rows={value.arms}
            blank={{ name: "", weight: 1 }}
            onChange={(arms) => edit({ arms })}
            below={(arm, change, at) => (
              <details>
                <summary>What this arm does differently</summary>
                <LayoutFields
                  layout={arm}
                  inherited={value}
                  mistakeAt={(path) => mistakeAt(`arms.${at}.${path}`)}
                  onChange={change}
                />
              </details>
            )}
          >
            {(arm, change) => (
              <>
                <TextField
                  label="Name"
                  required
                  value={arm.name ?? ""}
                  onChange={(name) => change({ name })}
                />
                <NumberField
                  label="Weight"
                  min={0}
                  max={1e6}
                  value={arm.weight}
                  onChange={(weight) => change({ weight })}
                />
                <output className="share">
                  {totalWeight > 0 && `${percent((arm.weight || 0) / totalWeight)} of users`}
                </output>
              </>
            )}
          </Rows>
        </DraftForm>
      </Card>
      <DraftList
        saved={saved && sideOf(draft.current.value)}
        drafted={
          saved && !draft.isChanged
            ? undefined
            : input
              ? { ...sideOf(value), draft: { placement: input } }
              : "Fill in every row to see this list."
        }
        hasVariables={/\$(?!user\.|anchor\.)/.test(JSON.stringify([value, draft.current.value]))}
      />
    </div>
  );
}
