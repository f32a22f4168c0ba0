// The form around a draft: its warnings, a colleague's version, and the button that saves it.

import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useLocation } from "wouter";
import type { Problem } from "../api/use-change";
import type { Preview } from "../api/use-preview";
import type { Scope } from "../generated/graphql";
import { useMay } from "../session";
import { CancelButton, Form } from "../ui/form";
import { NeedsScope, Notice, Problems, Warnings } from "../ui/states";
import { Conflict } from "./conflict";
import type { Draft, Saved } from "./drafts";
import type { Revision } from "./history";
import type { Part } from "./parts";

interface DraftFormProps<Value> {
  noun: string;
  draft: Draft<Value>;
  parts: Part[];
  /** The value as the parts read it. */
  tidy(value: Value): Value;
  /** Of what is saved. */
  revision?: Revision;
  /** Where a new one will be. */
  nextPath?: string;
  scope: Scope;
  preview: Preview<unknown>;
  saveLabel?: string;
  change: { problems: Problem[]; dismiss(): void };
  write(): Promise<Saved<Value> | undefined>;
  children: ReactNode;
}

export function DraftForm<Value extends object>(props: DraftFormProps<Value>): ReactNode {
  const { draft, revision, nextPath, preview, change, tidy } = props;
  const [, navigate] = useLocation();
  const [isSaving, setSaving] = useState(false);
  const [savedVersion, setSavedVersion] = useState<number>();
  const maySave = useMay(props.scope);
  const dismiss = useEffectEvent(change.dismiss);
  // A refusal is about the value that was sent.
  useEffect(() => dismiss(), [draft.value]);

  async function submit(): Promise<void> {
    const address = location.hash;
    const write = async (): Promise<Saved<Value> | undefined> => {
      const saved = await props.write();
      setSavedVersion(saved?.version);
      return saved;
    };
    setSaving(true);
    const isSaved = (await preview.confirm()) && (await draft.save(write, nextPath));
    setSaving(false);
    if (isSaved && nextPath && location.hash === address) navigate(nextPath);
  }

  const conflict = revision && draft.outdatedBase && (
    <Conflict<Value>
      key={revision.version}
      revision={revision}
      parts={props.parts}
      base={tidy(draft.outdatedBase)}
      mine={tidy(draft.value)}
      theirs={tidy(draft.current.value)}
      onResolve={draft.replace}
    />
  );
  const hasRisk = preview.warnings.length > 0 && !conflict && (draft.isChanged || !revision);
  return (
    <Form className="stack loose" onSubmit={() => conflict || submit()}>
      <div key={draft.generation} className="stack loose">
        {props.children}
      </div>
      {!conflict && <Warnings of={preview.warnings} />}
      {conflict || <Problems of={change} />}
      {preview.isHolding && !conflict && (
        <Notice tone="bad">Not saved yet. Read the warning, and save again if you mean it.</Notice>
      )}
      {savedVersion === draft.current.version && !isSaving && (
        <Notice tone={draft.isChanged ? "plain" : "good"}>
          {draft.isChanged
            ? `Your latest changes are not saved. Version ${savedVersion} has the earlier ones.`
            : `Saved as version ${savedVersion}. Requests obey it from now on.`}
        </Notice>
      )}
      <NeedsScope scope={props.scope} to={`save this ${props.noun}`} />
      <div className="row">
        <button
          type="submit"
          className="primary"
          disabled={!maySave || Boolean(conflict)}
          aria-busy={isSaving}
        >
          {hasRisk ? (props.saveLabel ?? "Save anyway") : "Save"}
        </button>
        {draft.isChanged && (
          <CancelButton onClick={() => draft.replace()}>Discard changes</CancelButton>
        )}
        <small role="status">{isSaving ? "Saving…" : draft.isChanged && "Not saved"}</small>
      </div>
    </Form>
  );
}
