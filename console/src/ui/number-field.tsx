// A field for a number. It keeps the text as it is typed, since "0.0" is on the way to "0.05".

import { type ReactNode, useState } from "react";
import { type Labelled, TextField } from "./form";
import { figure } from "./format";
import { type Reading, readNumber } from "./numbers";

interface Bounds {
  min: number;
  max: number;
  isWhole?: boolean;
}

/** Its value is NaN while the text is no such number, and the form is then not sent. */
export function NumberField({
  label,
  hint,
  value,
  onChange,
  ...bounds
}: Labelled<number> & Bounds): ReactNode {
  const [text, setText] = useState(Number.isFinite(value) ? String(value) : "");
  return (
    <TextField
      label={label}
      hint={hint}
      inputMode={bounds.isWhole ? "numeric" : "decimal"}
      value={text}
      mistake={within(text, bounds).mistake}
      onChange={(typed) => {
        setText(typed);
        onChange(within(typed, bounds).value ?? Number.NaN);
      }}
    />
  );
}

function within(text: string, { min, max, isWhole }: Bounds): Reading<number> {
  const { value, mistake } = readNumber(text);
  if (mistake !== undefined) return { mistake };
  return value >= min && value <= max && (!isWhole || Number.isInteger(value))
    ? { value }
    : { mistake: `Give a ${isWhole ? "whole " : ""}number from ${min} to ${figure(max)}.` };
}
