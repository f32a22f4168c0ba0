// The parts that pages are laid out with.

import { type ReactNode, useEffect, useId, useRef } from "react";

interface Titled {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, lead, actions, children }: Titled): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // So that the keyboard and a screen reader arrive on the new page, past the menu.
  useEffect(() => heading.current?.focus(), []);
  return (
    <div className="stack loose">
      <title>{`${title} · Espalier`}</title>
      <div className="heading">
        <div>
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

export function Card({ title, lead, actions, children }: Titled): ReactNode {
  const id = useId();
  return (
    <section className="card stack" aria-labelledby={id}>
      <div className="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A column whose name starts with # holds numbers. On a phone each row is a block, whose cells name their columns. */
export function Table({
  label,
  columns,
  children,
}: {
  label: string;
  columns: string[];
  children: ReactNode;
}): ReactNode {
  const names = columns.map((name, at) => [
    `--column-${at + 1}`,
    JSON.stringify(name.replace(/^#/, "")),
  ]);
  return (
    <Scroller label={label}>
      <table style={Object.fromEntries(names)}>
        <thead>
          <tr>
            {columns.map((name) => (
              <th key={name} scope="col" className={name.startsWith("#") ? "number" : undefined}>
                {name ? name.replace(/^#/, "") : <span className="unseen">Actions</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroller>
  );
}

export function Scroller({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <figure className="scroller" aria-label={label} tabIndex={0}>
      {children}
    </figure>
  );
}

export function Stats({ figures }: { figures: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="stats">
      {Object.entries(figures).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value ?? "–"}</dd>
        </div>
      ))}
    </dl>
  );
}
