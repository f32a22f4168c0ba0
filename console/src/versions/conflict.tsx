// Two people's versions of one definition, part by part. Choosing puts the result into the form, and saves nothing.

import { type ReactNode, useId, useState } from "react";
import { Table } from "../ui/page";
import { credit, type Revision } from "./history";
import { differsIn, type Part, PartOf, withParts } from "./parts";

interface ConflictProps<Value> {
  revision: Revision;
  parts: Part[];
  base: Value;
  mine: Value;
  theirs: Value;
  onResolve(value: Value): void;
}

export function Conflict<Value extends object>(props: ConflictProps<Value>): ReactNode {
  const { revision, base, mine, theirs, onResolve } = props;
  const [chosen, setChosen] = useState<Record<string, boolean>>({});
  const id = useId();
  const parts = props.parts.filter((part) => differsIn(part, mine, theirs));
  // What only they have changed stays theirs.
  const isMine = (part: Part): boolean => chosen[part.path] ?? differsIn(part, mine, base);
  return (
    <section className="notice warn stack tight" aria-labelledby={id}>
      <strong id={id} role="alert">
        Version {revision.version} was saved while you were editing ({credit(revision)}). Your
        changes are not saved. Choose what to keep.
      </strong>
      <Table label="Both versions" columns={["Part", "Yours", "Theirs"]}>
        {parts.map((part) => (
          <tr key={part.path}>
            <th scope="row">
              {part.label}{" "}
              {differsIn(part, mine, base) && differsIn(part, theirs, base) && (
                <small>You both changed it.</small>
              )}
            </th>
            {[true, false].map((side) => (
              <td key={String(side)}>
                <label className="check">
                  <input
                    type="radio"
                    name={`${id} ${part.path}`}
                    aria-label={`${part.label}: ${side ? "yours" : "theirs"}`}
                    checked={isMine(part) === side}
                    onChange={() => setChosen({ ...chosen, [part.path]: side })}
                  />
                  <div>
                    <PartOf part={part} value={side ? mine : theirs} />
                  </div>
                </label>
              </td>
            ))}
          </tr>
        ))}
      </Table>
      <div className="row">
        <button
          type="button"
          onClick={() => onResolve(withParts(theirs, parts.filter(isMine), mine))}
        >
          Go on with these
        </button>
        <button type="button" onClick={() => onResolve(theirs)}>
          Take their version
        </button>
      </div>
    </section>
  );
}
