// A definition as named parts, so that two versions of it can stand side by side.

import { get, set } from "es-toolkit/compat";
import { isEqual } from "es-toolkit/predicate";
import type { ReactNode } from "react";
import { Table } from "../ui/page";

export interface Part {
  label: string;
  /** Such as "where.rule". */
  path: string;
  /** It is never given a missing value. */
  show(value: never): ReactNode;
}

export function differsIn({ path }: Part, a: object, b: object): boolean {
  return !isEqual(get(a, path), get(b, path));
}

/** `into`, with these parts as `from` has them. */
export function withParts<Value extends object>(into: Value, parts: Part[], from: Value): Value {
  const merged = structuredClone(into);
  for (const { path } of parts) set(merged, path, get(from, path));
  return merged;
}

export function PartOf({ part, value }: { part: Part; value: object }): ReactNode {
  const held = get(value, part.path);
  return held === undefined || held === "" ? <small>None</small> : part.show(held as never);
}

/** All that a version says. */
export function PartList({ parts, value }: { parts: Part[]; value: object }): ReactNode {
  const given = parts.filter(({ path }) => get(value, path));
  if (given.length === 0) return <small>Nothing is set.</small>;
  return (
    <dl className="parts">
      {given.map((part) => (
        <div key={part.path}>
          <dt>{part.label}</dt>
          <dd>
            <PartOf part={part} value={value} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function Differences({
  parts,
  now,
  then,
  version,
}: {
  parts: Part[];
  now: object;
  then: object;
  version: number;
}): ReactNode {
  const differing = parts.filter((part) => differsIn(part, now, then));
  if (differing.length === 0) return <p>Version {version} says the same as the current one.</p>;
  return (
    <Table label="Differences" columns={["Part", "Now", `Version ${version}`]}>
      {differing.map((part) => (
        <tr key={part.path}>
          <th scope="row">{part.label}</th>
          <td>
            <PartOf part={part} value={now} />
          </td>
          <td>
            <PartOf part={part} value={then} />
          </td>
        </tr>
      ))}
    </Table>
  );
}
