// The frame around every page.

import {
  Activity,
  Boxes,
  Brain,
  FlaskConical,
  Funnel,
  KeyRound,
  LayoutTemplate,
  LogOut,
  SquareTerminal,
} from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { useUpload } from "./catalog/upload-state";
import logo from "./logo.svg";
import { useSession } from "./session";
import { ConfirmButton } from "./ui/confirm";
import { hasUnsentTyping } from "./ui/form";
import { useDrafts } from "./versions/drafts";

const pages = [
  { path: "/", name: "Overview", Icon: Activity, covers: /^\/$/ },
  { path: "/try", name: "Try it", Icon: FlaskConical, covers: /^\/try/ },
  { path: "/sets", name: "Constraint sets", Icon: Funnel, covers: /^\/(new-)?set/ },
  { path: "/placements", name: "Placements", Icon: LayoutTemplate, covers: /^\/(new-)?placement/ },
  { path: "/catalog", name: "Catalog", Icon: Boxes, covers: /^\/catalog/ },
  { path: "/models", name: "Models", Icon: Brain, covers: /^\/models/ },
  { path: "/keys", name: "Keys", Icon: KeyRound, covers: /^\/keys/ },
];

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [location] = useLocation();
  const { name, signOut } = useSession();
  const unsaved = Object.entries(useDrafts());
  useEffect(() => {
    const warn = (event: Event): void => {
      const hasWork = Object.keys(useDrafts.getState()).length > 0 || hasUnsentTyping(document);
      if (hasWork || useUpload.getState().progress) event.preventDefault();
    };
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
  const leave = (): void => {
    useDrafts.setState({}, true);
    signOut();
  };
  return (
    <div className="shell">
      <header className="sidebar">
        <div className="brand">
          <img src={logo} alt="" /> Espalier
        </div>
        <nav aria-label="Pages">
          {pages.map(({ path, name, Icon, covers }) => (
            <Link key={path} href={path} aria-current={covers.test(location) ? "page" : undefined}>
              <Icon /> {name}
            </Link>
          ))}
          <a href="../graphql" target="_blank" rel="noreferrer">
            <SquareTerminal /> API explorer
          </a>
        </nav>
        {unsaved.length > 0 && (
          <section className="unsaved notice warn" aria-label="Not saved yet">
            <strong>Not saved yet</strong>
            {unsaved.map(([path, { title }]) => (
              <Link key={path} href={path} className="clipped">
                {title}
              </Link>
            ))}
          </section>
        )}
        <div className="viewer">
          <span className="muted clipped">Key: {name}</span>
          {unsaved.length > 0 ? (
            <ConfirmButton
              action="Sign out"
              subject="and discard what is not saved"
              tone="plain"
              consequence={`Your changes to these are lost: ${unsaved.map(([, { title }]) => title).join(", ")}.`}
              onConfirm={async () => leave()}
            />
          ) : (
            <button type="button" className="quiet" onClick={leave}>
              <LogOut /> Sign out
            </button>
          )}
        </div>
      </header>
      <main>{children}</main>
    </div>
  );
}
