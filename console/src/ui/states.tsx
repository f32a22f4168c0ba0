// What a page says while it loads, when it is empty, and when something went wrong.

import type { ReactNode } from "react";
import { Link } from "wouter";
import { detailsOf, messageOf } from "../api/client";
import type { Problem } from "../api/use-change";
import { inStaffWords, placeOf } from "../api/words";
import type { Scope } from "../generated/graphql";
import { useMay } from "../session";

export type Tone = "good" | "warn" | "bad" | "plain";

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return (
    <div className={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function Badge({
  tone = "plain",
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function Loading({ what }: { what: string }): ReactNode {
  return (
    <p className="loading" role="status">
      Loading {what}… <span>If this lasts, check that the server is running.</span>
    </p>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <p className="empty">{children}</p>;
}

/** Any message of the server's goes through this. */
export function Message({ of }: { of: string }): ReactNode {
  const { text, offer } = inStaffWords(of);
  return (
    <>
      {text} {offer && <Link href={offer.path}>{offer.label}</Link>}
    </>
  );
}

export function Warnings({ of }: { of: readonly string[] }): ReactNode {
  return of.map((warning) => (
    <Notice key={warning} tone="warn">
      <Message of={warning} />
    </Notice>
  ));
}

export function Problems({ of: { problems } }: { of: { problems: Problem[] } }): ReactNode {
  return problems.map(({ message, path = [] }) => (
    <Notice key={`${path} ${message}`} tone="bad">
      {/* Past "input", a longer path names the part of a long form. */}
      {path.length > 2 && <strong>{placeOf(path.slice(1))}</strong>}
      <Message of={message} />
    </Notice>
  ));
}

export function NeedsScope({ scope, to }: { scope: Scope; to: string }): ReactNode {
  if (useMay(scope)) return null;
  return (
    <Notice tone="plain">
      This key cannot {to}. Sign in with one that has the scope <code>{scope}</code>.
    </Notice>
  );
}

export interface Query<Data> {
  data?: Data;
  previousData?: Data;
  error?: unknown;
  refetch(): Promise<unknown>;
}

/** The last answer stays on the page until the next one comes, and beside a failure that may pass. */
export function Loaded<Data>({
  query,
  what,
  children,
}: {
  query: Query<Data>;
  what: string;
  children(data: NoInfer<Data>): ReactNode;
}): ReactNode {
  const { error } = query;
  const isMistake = detailsOf(error)?.code === "BAD_USER_INPUT";
  const data = query.data ?? (isMistake ? undefined : query.previousData);
  return (
    <>
      {error ? (
        <Notice tone="bad">
          <Message of={messageOf(error)} />{" "}
          {!isMistake && (
            <button type="button" className="link" onClick={() => query.refetch().catch(() => {})}>
              Try again
            </button>
          )}
        </Notice>
      ) : null}
      {data ? children(data) : !error && <Loading what={what} />}
    </>
  );
}
