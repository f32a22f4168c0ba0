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
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import logo from "./logo.svg";
import { useSession } from "./session";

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
        <div className="viewer">
          <span className="muted clipped">Key: {name}</span>
          <button type="button" className="quiet" onClick={signOut}>
            <LogOut /> Sign out
          </button>
        </div>
      </header>
      <main>{children}</main>
    </div>
  );
}
