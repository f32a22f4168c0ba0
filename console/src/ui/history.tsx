// The versions of a set or a placement, and what is said when two people edit one.

import type { ReactNode } from "react";
import { moment } from "./format";
import { Badge, Notice } from "./states";

export interface Revision {
  version: number;
  author?: string | null;
  createdAt: string;
}

function credit({ author, createdAt }: Revision): string {
  return `${author ?? "the command line"}, ${moment(createdAt)}`;
}

interface HistoryProps<Own> {
  revisions: Own[];
  current: number;
  describe(revision: Own): ReactNode;
  onRevert?(version: number): void;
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
                <button type="button" onClick={() => onRevert(revision.version)}>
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

interface ConflictProps {
  theirs: Revision;
  children: ReactNode;
  onTakeTheirs(): void;
  onKeepMine(): void;
}

export function Conflict({ theirs, children, onTakeTheirs, onKeepMine }: ConflictProps): ReactNode {
  return (
    <Notice tone="warn">
      <div className="stack tight">
        <strong>
          Version {theirs.version} was saved while you were editing ({credit(theirs)}). Your changes
          are not saved.
        </strong>
        {children}
        <div className="row">
          <button type="button" onClick={onTakeTheirs}>
            Take their version
          </button>
          <button type="button" onClick={onKeepMine}>
            Keep editing mine
          </button>
        </div>
      </div>
    </Notice>
  );
}
