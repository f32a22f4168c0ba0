// A list of like parts in a form, with buttons that add and remove one.

import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { CheckField } from "../ui/form";

type Fields<Row> = (row: Row, change: (change: Partial<Row>) => void, at: number) => ReactNode;

interface RowsProps<Row> {
  noun: string;
  title: string;
  lead: string;
  rows?: Row[] | null;
  /** The placement's rows, if these are an arm's. */
  inherited?: Row[] | null;
  blank: Row;
  /** Null once the last is removed, which for an arm means the placement's own. */
  onChange(rows: Row[] | null): void;
  children: Fields<Row>;
  below?: Fields<Row>;
}

export function Rows<Row extends object>({
  noun,
  title,
  lead,
  rows: given,
  inherited,
  blank,
  onChange,
  children,
  below,
}: RowsProps<Row>): ReactNode {
  const rows = given ?? [];
  // Fields keep their own text, which must stay with its row when an earlier one goes.
  const [keys, setKeys] = useState([...rows.keys()]);
  const adder = useRef<HTMLButtonElement>(null);
  function add(): void {
    setKeys([...keys, Math.max(-1, ...keys) + 1]);
    onChange([...rows, blank]);
  }
  function remove(at: number): void {
    adder.current?.focus();
    setKeys(keys.toSpliced(at, 1));
    onChange(rows.length > 1 ? rows.toSpliced(at, 1) : null);
  }
  return (
    <div className="stack tight">
      <div className="heading unwrapped">
        <div>
          <h3>{title}</h3> <small>{lead}</small>
        </div>
        <button type="button" ref={adder} onClick={add}>
          <Plus /> Add {noun}
        </button>
      </div>
      {rows.length === 0 && (inherited ?? []).length > 0 && (
        <CheckField
          label={`No ${noun}s in this arm`}
          hint="Otherwise it has those of the placement."
          value={given != null}
          onChange={(hasNone) => onChange(hasNone ? [] : null)}
        />
      )}
      {[...rows.entries()].map(([at, row]) => {
        const change = (part: Partial<Row>): void => onChange(rows.with(at, { ...row, ...part }));
        return (
          <fieldset key={keys[at]} className="part stack" aria-label={`${noun} ${at + 1}`}>
            <div className="fields">
              {children(row, change, at)}
              <button
                type="button"
                className="quiet"
                aria-label={`Remove ${noun} ${at + 1}`}
                // After a double click's first half, the next row stands under the pointer.
                onClick={({ detail }) => detail < 2 && remove(at)}
              >
                <Trash2 />
              </button>
            </div>
            {below?.(row, change, at)}
          </fieldset>
        );
      })}
    </div>
  );
}
