// The versions of a set or a placement, and the way back to one.

import type { ReactNode } from "react";
import type { Problem } from "../api/use-change";
import { Dialog } from "../ui/dialog";
import { moment } from "../ui/format";
import { Badge, Loaded, Problems, type Query, Warnings } from "../ui/states";
import { useDrafts } from "./drafts";

export interface Revision {
  version: number;
  author?: string | null;
  createdAt: string;
}

export function credit({ author, createdAt }: Revision): string {
  return `${author ?? "the command line"}, ${moment(createdAt)}`;
}

interface HistoryProps<Own> {
  revisions: Own[];
  current: number;
  describe(revision: Own): ReactNode;
  onRevert?(revision: Own): void;
}

export function History<Own extends Revision>({
  revisions,
  current,
  describe,
  onRevert,
}: HistoryProps<Own>): ReactNode {
  return (
    <ol className="lines">
      {revisions.map((revision) => (
        <li key={revision.version} className="stack tight">
          <div className="heading">
            <span>
              <strong>Version {revision.version}</strong> <small>{credit(revision)}</small>
            </span>
            {revision.version === current ? (
              <Badge tone="good">Current</Badge>
            ) : (
              onRevert && (
                <button type="button" onClick={() => onRevert(revision)}>
                  Go back to version {revision.version}
                </button>
              )
            )}
          </div>
          {describe(revision)}
        </li>
      ))}
    </ol>
  );
}

interface GoBackProps<Data> {
  version: number;
  /** Of the page, whose draft it leaves alone. */
  path: string;
  /** Asks what going back would do. */
  query: Query<Data>;
  warningsOf(data: Data): string[];
  change: { isRunning: boolean; problems: Problem[]; dismiss(): void };
  onConfirm(): Promise<unknown>;
  onClose(): void;
  /** What differs. */
  children: ReactNode;
}

export function GoBack<Data>(props: GoBackProps<Data>): ReactNode {
  const { version, query, warningsOf, change, onConfirm, children } = props;
  const hasDraft = useDrafts((all) => props.path in all);
  const close = (): void => {
    change.dismiss();
    props.onClose();
  };
  return (
    <Dialog title={`Go back to version ${version}?`} onClose={close}>
      <Loaded query={query} what="what it would change">
        {(data) => (
          <>
            {children}
            <Warnings of={warningsOf(data)} />
            {hasDraft && (
              <p>Your unsaved changes stay in the form, where you can then keep or drop each.</p>
            )}
            <Problems of={change} />
            <div className="row end">
              <button type="button" disabled={change.isRunning} onClick={close}>
                Cancel
              </button>
              <button
                type="button"
                className={warningsOf(data).length > 0 ? "danger" : "primary"}
                aria-busy={change.isRunning}
                onClick={async ({ detail }) => detail < 2 && (await onConfirm()) && close()}
              >
                {warningsOf(data).length > 0 ? "Go back anyway" : "Go back"}
              </button>
            </div>
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
